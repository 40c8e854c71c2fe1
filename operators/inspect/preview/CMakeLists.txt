find_package(PNG REQUIRED)
mane_add_operator(preview LIBRARIES PNG::PNG)
