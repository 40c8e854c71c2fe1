# The optional OpenUSD module: a small plugin, and the library that it loads on first use.
if(NOT MANE_USD_ROOT)
  return()
endif()

mane_add_operator(usd LIBRARIES ${CMAKE_DL_LIBS})
target_include_directories(op_usd PRIVATE ../formats)

# A process has one C++ runtime, and OpenUSD may need its own, later one. So that is loaded with
# this plugin, before a third party's plugin can bring the system's.
if(EXISTS ${MANE_USD_ROOT}/lib/libstdc++.so.6)
  target_link_libraries(op_usd PRIVATE -Wl,--no-as-needed ${MANE_USD_ROOT}/lib/libstdc++.so.6)
  set_target_properties(op_usd PROPERTIES INSTALL_RPATH ${MANE_USD_ROOT}/lib)
endif()

add_library(mane_openusd MODULE stage.cpp shapes.cpp prims.cpp uv_set.cpp skin.cpp
            face_sets.cpp binary_layer.cpp)
set_target_properties(mane_openusd PROPERTIES CXX_VISIBILITY_PRESET hidden
                      INSTALL_RPATH ${MANE_USD_ROOT}/lib)
target_include_directories(mane_openusd PRIVATE ../formats ../../library)
target_link_libraries(mane_openusd PRIVATE mane_headers mane_pxr usd_usdSkel usd_usdShade
                      usd_usdGeom usd_usdUtils usd_usd usd_pcp)
add_dependencies(op_usd mane_openusd)
install(TARGETS mane_openusd LIBRARY DESTINATION lib)
