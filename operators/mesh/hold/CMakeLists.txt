mane_add_operator(hold)
