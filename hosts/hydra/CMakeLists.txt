# The Hydra procedural. It needs an OpenUSD that was built with imaging.
if(NOT EXISTS ${MANE_USD_ROOT}/include/pxr/imaging/hdGp)
  return()
endif()

add_library(mane_hydra MODULE groom.cpp curves.cpp procedural.cpp)
set_target_properties(mane_hydra PROPERTIES CXX_VISIBILITY_PRESET hidden
                      LIBRARY_OUTPUT_DIRECTORY ${MANE_OPERATOR_DIRECTORY}/hydra
                      INSTALL_RPATH "$ORIGIN/../..;${MANE_USD_ROOT}/lib")
target_link_libraries(mane_hydra PRIVATE mane_library mane_pxr usd_hdGp usd_hdsi usd_hd usd_hf)
configure_file(plugInfo.json ${MANE_OPERATOR_DIRECTORY}/hydra/plugInfo.json COPYONLY)
install(TARGETS mane_hydra LIBRARY DESTINATION lib/mane/hydra)
install(FILES plugInfo.json DESTINATION lib/mane/hydra)
