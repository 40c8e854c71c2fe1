mane_add_operator(merge)
