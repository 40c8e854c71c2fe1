file(GLOB rod_kernels CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} rod/*.c)
mane_add_operator(moov_physics KERNELS ${rod_kernels}
                  pairs/find_contacts.c pairs/solve_contacts.c pairs/search_kernels.c)
