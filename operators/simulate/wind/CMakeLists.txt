mane_add_operator(wind)
