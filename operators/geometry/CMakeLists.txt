mane_add_operator(geometry)
