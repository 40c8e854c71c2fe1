# These run in the Python that the module was built for, with the package of the build tree.
if(NOT TARGET op_python)
  return()
endif()
get_directory_property(python DIRECTORY ${PROJECT_SOURCE_DIR}/operators/python
                       DEFINITION Python3_EXECUTABLE)
set(environment MANE=$<TARGET_FILE:mane> MANE_TEST_PLUGINS=${MANE_TEST_PLUGINS}
    PYTHONPATH=${MANE_OPERATOR_DIRECTORY}/python:${PROJECT_SOURCE_DIR}/tests/e2e:${PROJECT_SOURCE_DIR}/tests/sweep:${PROJECT_SOURCE_DIR}/tests/contact:${PROJECT_SOURCE_DIR}/bench/soft_collider)
if(MANE_SANITIZE MATCHES "(a)ddress|(t)hread")
  # The sanitizer must load first. Leaks are looked for in the command, but not in python itself.
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=lib${CMAKE_MATCH_1}${CMAKE_MATCH_2}san.so
                  OUTPUT_VARIABLE sanitizer OUTPUT_STRIP_TRAILING_WHITESPACE)
  list(APPEND environment LD_PRELOAD=${sanitizer} ASAN_OPTIONS=detect_leaks=0)
endif()

file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS scripts)
  get_filename_component(name ${script} NAME_WE)
  add_test(NAME python_${name} COMMAND ${python} -B -m unittest -v ${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(python_${name} PROPERTIES LABELS python ENVIRONMENT "${environment}")
endforeach()
