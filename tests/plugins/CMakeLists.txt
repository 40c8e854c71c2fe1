# Plugins that only the tests load. Each folder is one entry of a plugin path.
function(add_test_plugin folder name)
  add_library(plugin_${name} MODULE ${ARGN})
  target_link_libraries(plugin_${name} PRIVATE mane_headers)
  set_target_properties(plugin_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name}
                        LIBRARY_OUTPUT_DIRECTORY ${MANE_TEST_PLUGINS}/${folder})
  add_dependencies(test_support plugin_${name})
endfunction()

add_test_plugin(sound numbers numbers.c numbers_time.c numbers_files.c numbers_faults.c)
add_test_plugin(faulty faulty faulty.c)
target_link_libraries(plugin_faulty PRIVATE mane_operator_library_headers)
add_test_plugin(loader loader loader.c)
foreach(flaw no_entry newer_abi malformed bad_default duplicate older_descriptor)
  add_test_plugin(flawed ${flaw} flawed.c)
  target_compile_definitions(plugin_${flaw} PRIVATE FLAW="${flaw}")
endforeach()
target_compile_definitions(plugin_no_entry PRIVATE mane_plugin=misspelt_plugin)
target_compile_definitions(plugin_newer_abi PRIVATE ABI_AHEAD=1)
