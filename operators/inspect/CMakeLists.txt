mane_add_subdirectories()
