find_package(PNG REQUIRED)
find_package(JPEG REQUIRED)
mane_add_operator(channel LIBRARIES PNG::PNG JPEG::JPEG)
