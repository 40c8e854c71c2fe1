find_package(PNG REQUIRED)
mane_add_operator(channel LIBRARIES PNG::PNG)
