add_library(mane_headers INTERFACE)
target_include_directories(mane_headers INTERFACE include)

pkg_check_modules(CORE_DEPENDENCIES REQUIRED IMPORTED_TARGET libuv libcjson libxxhash)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
add_library(mane_library SHARED ${sources})
target_include_directories(mane_library PRIVATE src)
target_link_libraries(mane_library PUBLIC mane_headers
                      PRIVATE mane_base mane_expression PkgConfig::CORE_DEPENDENCIES ${CMAKE_DL_LIBS} m)
target_link_options(mane_library PRIVATE -Wl,-Bsymbolic-functions)
set_target_properties(mane_library PROPERTIES OUTPUT_NAME mane VERSION ${PROJECT_VERSION} SOVERSION 1)
