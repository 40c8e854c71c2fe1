find_package(PNG REQUIRED)
find_package(JPEG REQUIRED)
mane_add_operator(color LIBRARIES PNG::PNG JPEG::JPEG)
