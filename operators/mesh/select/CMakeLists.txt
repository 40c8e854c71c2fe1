mane_add_operator(select)
