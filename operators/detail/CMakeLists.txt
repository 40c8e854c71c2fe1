mane_add_operator(detail)
