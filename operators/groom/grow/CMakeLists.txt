mane_add_operator(grow)
