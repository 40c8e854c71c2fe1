# The target mane_pxr, for C++ that uses the OpenUSD in MANE_USD_ROOT. OpenUSD's own CMake package
# asks for all that its renderers need, so each user names its libraries instead.
set(MANE_USD_ROOT "" CACHE PATH "The prefix of an OpenUSD installation, such as conda-forge's")
if(NOT MANE_USD_ROOT)
  return()
endif()
if(NOT EXISTS ${MANE_USD_ROOT}/include/pxr/pxr.h)
  message(FATAL_ERROR "MANE_USD_ROOT (${MANE_USD_ROOT}) holds no OpenUSD")
endif()
enable_language(CXX)
set(CMAKE_CXX_STANDARD 17)

file(GLOB python_headers ${MANE_USD_ROOT}/include/python3.*)
file(GLOB python_library ${MANE_USD_ROOT}/lib/libpython3.*.so)
file(GLOB python_bindings ${MANE_USD_ROOT}/lib/libusd_python.so)

add_library(mane_pxr INTERFACE)
target_compile_options(mane_pxr INTERFACE -O1 -Wno-deprecated)
# OpenUSD's headers pick their hash maps by compiler, and Clang must pick those of a GCC build.
file(STRINGS ${MANE_USD_ROOT}/lib/libusd_usdGeom.so gnu_hash_maps REGEX "__gnu_cxx.*Hashtable_node"
     LIMIT_COUNT 1)
if(gnu_hash_maps AND NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  target_compile_definitions(mane_pxr INTERFACE ARCH_HAS_GNU_STL_EXTENSIONS)
endif()
target_include_directories(mane_pxr SYSTEM INTERFACE ${MANE_USD_ROOT}/include ${python_headers})
target_link_directories(mane_pxr INTERFACE ${MANE_USD_ROOT}/lib)
target_link_libraries(mane_pxr INTERFACE usd_sdf usd_ar usd_vt usd_gf usd_work usd_tf usd_arch tbb
                      ${python_bindings} ${python_library})
