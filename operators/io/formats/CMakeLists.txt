pkg_check_modules(FORMATS REQUIRED IMPORTED_TARGET libcjson libxxhash)
mane_add_operator(formats KERNELS write/float_text.c LIBRARIES mane_base mane_images PkgConfig::FORMATS
                  ${CMAKE_DL_LIBS})
target_include_directories(op_formats PRIVATE .)
