# The optional OpenUSD module: a small plugin, and the library that it loads on first use.
set(MANE_USD_ROOT "" CACHE PATH "The prefix of an OpenUSD installation, such as conda-forge's")
if(NOT MANE_USD_ROOT)
  return()
endif()
enable_language(CXX)

mane_add_operator(usd LIBRARIES ${CMAKE_DL_LIBS})
target_include_directories(op_usd PRIVATE ../formats)

# A process has one C++ runtime, and OpenUSD may need its own, later one. So that is loaded with
# this plugin, before a third party's plugin can bring the system's.
if(EXISTS ${MANE_USD_ROOT}/lib/libstdc++.so.6)
  target_link_libraries(op_usd PRIVATE -Wl,--no-as-needed ${MANE_USD_ROOT}/lib/libstdc++.so.6)
  set_target_properties(op_usd PROPERTIES INSTALL_RPATH ${MANE_USD_ROOT}/lib)
endif()

# OpenUSD's own CMake package asks for all that its imaging needs, so its libraries are named here.
file(GLOB python_headers ${MANE_USD_ROOT}/include/python3.*)
file(GLOB python_library ${MANE_USD_ROOT}/lib/libpython3.*.so)
file(GLOB python_bindings ${MANE_USD_ROOT}/lib/libusd_python.so)
if(NOT EXISTS ${MANE_USD_ROOT}/include/pxr/pxr.h)
  message(FATAL_ERROR "MANE_USD_ROOT (${MANE_USD_ROOT}) holds no OpenUSD")
endif()

add_library(mane_openusd MODULE stage.cpp shapes.cpp prims.cpp uv_set.cpp skin.cpp
            face_sets.cpp binary_layer.cpp)
set_target_properties(mane_openusd PROPERTIES CXX_STANDARD 17 CXX_VISIBILITY_PRESET hidden
                      INSTALL_RPATH ${MANE_USD_ROOT}/lib)
target_compile_options(mane_openusd PRIVATE -O1 -Wno-deprecated)
# OpenUSD's headers pick their hash maps by compiler, and Clang must pick those of a GCC build.
file(STRINGS ${MANE_USD_ROOT}/lib/libusd_usdGeom.so gnu_hash_maps REGEX "__gnu_cxx.*Hashtable_node"
     LIMIT_COUNT 1)
if(gnu_hash_maps AND NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  target_compile_definitions(mane_openusd PRIVATE ARCH_HAS_GNU_STL_EXTENSIONS)
endif()
target_include_directories(mane_openusd PRIVATE ../formats ../../library)
target_include_directories(mane_openusd SYSTEM PRIVATE ${MANE_USD_ROOT}/include ${python_headers})
target_link_directories(mane_openusd PRIVATE ${MANE_USD_ROOT}/lib)
target_link_libraries(mane_openusd PRIVATE mane_headers usd_usdSkel usd_usdShade usd_usdGeom
                      usd_usdUtils usd_usd usd_pcp usd_sdf usd_ar usd_vt usd_gf usd_work usd_tf usd_arch
                      tbb ${python_bindings} ${python_library})
add_dependencies(op_usd mane_openusd)
install(TARGETS mane_openusd LIBRARY DESTINATION lib)
