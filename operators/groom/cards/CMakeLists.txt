mane_add_operator(cards LIBRARIES mane_images)
