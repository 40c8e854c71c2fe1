mane_add_operator(color LIBRARIES mane_images)
