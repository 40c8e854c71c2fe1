# What `cmake --install` and CPack ship. The build tree gets the same files, so that plugins can be
# built against either. Nothing in them names the prefix, so the tree can be moved.

# ship(DESTINATION file...)
function(ship destination)
  foreach(file IN LISTS ARGN)
    get_filename_component(name ${file} NAME)
    configure_file(${file} ${PROJECT_BINARY_DIR}/${destination}/${name} COPYONLY)
  endforeach()
  install(FILES ${ARGN} DESTINATION ${destination})
endfunction()

install(TARGETS mane RUNTIME DESTINATION bin)
install(TARGETS mane_library LIBRARY DESTINATION lib)

file(GLOB headers CONFIGURE_DEPENDS core/include/mane/*.h operators/include/mane/*.h)
ship(include/mane ${headers})
file(GLOB presets CONFIGURE_DEPENDS presets/*.json)
ship(lib/mane/presets ${presets})
file(GLOB template CONFIGURE_DEPENDS plugins/template/*)
ship(share/mane/plugins/template ${template})
# Only `scripts/build --with-viewer` makes the page, so nothing else needs Node.
file(GLOB page CONFIGURE_DEPENDS viewer/dist/index.html)
ship(share/mane/viewer ${page})
install(DIRECTORY plugins/examples plugins/embedding DESTINATION share/mane/plugins)
install(DIRECTORY graphs DESTINATION share/mane)
install(DIRECTORY docs DESTINATION share/doc/mane)
install(FILES README.md LICENSE DESTINATION share/doc/mane)
install(FILES cmake/package/completion.sh DESTINATION share/bash-completion/completions RENAME mane)

include(CMakePackageConfigHelpers)
set(generated ${PROJECT_BINARY_DIR}/package)
write_basic_package_version_file(${generated}/ManeConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
ship(lib/cmake/Mane cmake/package/ManeConfig.cmake ${generated}/ManeConfigVersion.cmake)
configure_file(cmake/package/mane.pc.in ${generated}/mane.pc @ONLY)
ship(lib/pkgconfig ${generated}/mane.pc)

# The schema and the manual page come from the program, so they cannot fall behind it.
install(CODE "set(MANE $<TARGET_FILE:mane>)\nset(GENERATED ${generated})")
if(NOT CMAKE_CROSSCOMPILING)
  install(SCRIPT cmake/package/Describe.cmake)
  install(FILES ${generated}/graph.schema.json DESTINATION share/mane)
  install(FILES ${generated}/mane.1 DESTINATION share/man/man1)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME mane)
set(CPACK_PACKAGE_CONTACT "The Mane authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Node-graph engine for hair, fur and character effects")
set(CPACK_PACKAGE_DESCRIPTION "Mane grooms and simulates hair from a JSON graph, without a display.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# These are loaded at run time, the first by libwebsockets.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libwebsockets-evlib-uv, libtiff6, libopenexr-3-1-30")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libpython3.11, python3-numpy")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, gcc")
include(CPack)
