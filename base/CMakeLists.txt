# What the C library and cJSON lack, for every part of the project. It calls none of the others.
pkg_check_modules(BASE_JSON REQUIRED IMPORTED_TARGET libcjson)
add_library(mane_base STATIC alloc.c folders.c json_tree.c unicode.c)
target_include_directories(mane_base PUBLIC .)
target_link_libraries(mane_base PUBLIC PkgConfig::BASE_JSON)
