# The optional FBX module: a library that read_mesh loads on first use, with ufbx compiled into it.
set(MANE_UFBX_ROOT "" CACHE PATH "A folder with ufbx.c and ufbx.h")
if(NOT MANE_UFBX_ROOT)
  return()
endif()
if(NOT EXISTS ${MANE_UFBX_ROOT}/ufbx.c)
  message(FATAL_ERROR "MANE_UFBX_ROOT (${MANE_UFBX_ROOT}) holds no ufbx; run scripts/build --with-fbx")
endif()

add_library(ufbx STATIC ${MANE_UFBX_ROOT}/ufbx.c)
target_include_directories(ufbx SYSTEM PUBLIC ${MANE_UFBX_ROOT})
target_compile_definitions(ufbx PRIVATE NDEBUG)
# One large file, which sanitizers would make several times slower to compile.
target_compile_options(ufbx PRIVATE -O1 -w -fno-sanitize=all
                       -include ${CMAKE_CURRENT_SOURCE_DIR}/ufbx_settings.h)
target_link_libraries(ufbx PRIVATE mane_math)

add_library(mane_fbx MODULE files.c mesh.c module.c named.c pose.c takes.c ../formats/arrays.c)
target_include_directories(mane_fbx PRIVATE . ../formats)
target_link_libraries(mane_fbx PRIVATE ufbx mane_operator_library)
add_dependencies(operators mane_fbx)
install(TARGETS mane_fbx LIBRARY DESTINATION lib)
