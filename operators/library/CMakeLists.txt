# What the operators share. Each folder uses only those before it in scripts/layers.py.
add_library(mane_operator_library_headers INTERFACE)
target_include_directories(mane_operator_library_headers INTERFACE . .. ../include ../../base)
target_link_libraries(mane_operator_library_headers INTERFACE mane_headers)

set(kernels collide/kernel.c spatial/point_packet.c strands/kernels.c surface/frames.c surface/gauge.c)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(REMOVE_ITEM sources ${kernels})
add_library(mane_operator_library STATIC ${sources})
mane_add_kernels(mane_operator_library ${kernels})
target_link_libraries(mane_operator_library PUBLIC mane_operator_library_headers mane_math)
