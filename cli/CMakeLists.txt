pkg_check_modules(CJSON REQUIRED IMPORTED_TARGET libcjson)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(mane ${sources})
target_link_libraries(mane PRIVATE mane_library PkgConfig::CJSON m)
target_include_directories(mane PRIVATE .)
