# What the C library lacks, for every part of the project. It uses nothing else.
add_library(mane_base STATIC alloc.c folders.c unicode.c)
target_include_directories(mane_base PUBLIC .)
