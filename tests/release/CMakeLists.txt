# The guards of the recorded releases (docs/releases.md). They run as the tests of the Python package.
if(NOT TARGET op_python)
  return()
endif()
get_directory_property(python DIRECTORY ../python DEFINITION python)
get_directory_property(environment DIRECTORY ../python DEFINITION environment)

file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS scripts)
  get_filename_component(name ${script} NAME_WE)
  add_test(NAME release_${name} COMMAND ${python} -B -m unittest -v ${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(release_${name} PROPERTIES LABELS release ENVIRONMENT "${environment}")
endforeach()
# Installing writes into the build folder.
set_tests_properties(release_test_interface PROPERTIES RESOURCE_LOCK install)
