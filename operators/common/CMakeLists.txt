add_library(mane_common_headers INTERFACE)
target_include_directories(mane_common_headers INTERFACE .. ../include)
target_link_libraries(mane_common_headers INTERFACE mane_headers)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(mane_common STATIC ${sources})
target_link_libraries(mane_common PUBLIC mane_common_headers m)
