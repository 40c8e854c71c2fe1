mane_add_operator(attach)
