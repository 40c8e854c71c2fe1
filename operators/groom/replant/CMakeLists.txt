mane_add_operator(replant)
