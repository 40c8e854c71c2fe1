# The sweep needs NumPy, and so runs in the Python that the module was built for.
if(NOT TARGET op_python OR MANE_SANITIZE)
  return()
endif()
get_directory_property(python DIRECTORY ${PROJECT_SOURCE_DIR}/operators/python
                       DEFINITION Python3_EXECUTABLE)

function(add_sweep_test name)
  add_test(NAME sweep_${name} COMMAND ${python} -B ${ARGN}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(sweep_${name} PROPERTIES LABELS python ENVIRONMENT MANE=$<TARGET_FILE:mane>)
endfunction()

add_sweep_test(measures -m unittest -v test_measures)
# The manual's limits: a strand may flick between frames, and adopted hair may pass a collider that
# is thinner than a segment, as the plates of crease:0 are.
add_sweep_test(quick sweep.py --quick --excuse pop_subframe crease:0)
set_tests_properties(sweep_quick PROPERTIES COST 60)
