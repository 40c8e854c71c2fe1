# What the C library and cJSON lack, for every part of the project. It calls none of the others.
pkg_check_modules(BASE_JSON REQUIRED IMPORTED_TARGET libcjson)
add_library(mane_base STATIC alloc.c folders.c json_tree.c unicode.c)
target_include_directories(mane_base PUBLIC .)
target_link_libraries(mane_base PUBLIC PkgConfig::BASE_JSON)

add_library(mane_math STATIC math/noise.c math/portable_math.c)
target_include_directories(mane_math PUBLIC .)
target_link_libraries(mane_math PUBLIC m)

add_library(mane_expression STATIC expression/builder.c expression/evaluate.c
            expression/operations.c expression/parse.c nearest.c)
target_link_libraries(mane_expression PUBLIC mane_math)

pkg_check_modules(BASE_HASH REQUIRED IMPORTED_TARGET libxxhash)
add_library(mane_hand_file STATIC hand_file.c)
target_link_libraries(mane_hand_file PUBLIC mane_base PRIVATE PkgConfig::BASE_HASH)
