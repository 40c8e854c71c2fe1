mane_add_operator(scatter)
