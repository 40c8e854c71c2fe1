mane_add_operator(input)
