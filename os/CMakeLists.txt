# What the engine, the command, the tests and the benchmarks all need, and the C library lacks.
add_library(mane_os STATIC folders.c)
target_include_directories(mane_os PUBLIC .)
