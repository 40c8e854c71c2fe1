add_custom_target(operators)
mane_add_subdirectories()
