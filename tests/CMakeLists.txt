pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check libpng)

set(MANE_TEST_PLUGINS ${CMAKE_CURRENT_BINARY_DIR}/plugins)
set(MANE_TEST_PYTHON python3 CACHE STRING "The Python of the end-to-end tests, best one with pxr")

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC . support)
target_link_libraries(test_support PUBLIC mane_library mane_base mane_operator_library PkgConfig::CHECK)
target_compile_definitions(test_support PUBLIC MANE_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}"
                           MANE_TEST_PLUGINS="${MANE_TEST_PLUGINS}")

mane_add_subdirectories()

# Each test_*.c is one Check program. The other C files of its folder are linked into it.
file(GLOB_RECURSE suites CONFIGURE_DEPENDS test_*.c)
foreach(suite IN LISTS suites)
  get_filename_component(name ${suite} NAME_WE)
  get_filename_component(folder ${suite} DIRECTORY)
  file(RELATIVE_PATH area ${CMAKE_CURRENT_SOURCE_DIR} ${folder})
  string(MAKE_C_IDENTIFIER helpers_${area} helpers)
  file(GLOB helper_sources CONFIGURE_DEPENDS ${folder}/*.c)
  list(FILTER helper_sources EXCLUDE REGEX "/test_[^/]*$")
  if(helper_sources AND NOT TARGET ${helpers})
    add_library(${helpers} STATIC ${helper_sources})
    target_link_libraries(${helpers} PUBLIC test_support)
  endif()
  add_executable(${name} ${suite})
  target_link_libraries(${name} PRIVATE $<TARGET_NAME_IF_EXISTS:${helpers}> test_support)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_test(NAME ${name} COMMAND ${name})
endforeach()

if(MANE_UFBX_ROOT)
  target_compile_definitions(test_damaged_files PRIVATE HAS_FBX_MODULE)
endif()
target_link_libraries(test_expression PRIVATE mane_expression)
target_include_directories(test_number_text PRIVATE ../core/src)
target_include_directories(test_quota PRIVATE ../core/src)
pkg_check_modules(QUOTA_DEPENDENCIES REQUIRED IMPORTED_TARGET libuv libxxhash)
foreach(part quota file hash text)
  target_sources(test_quota PRIVATE ../core/src/util/${part}.c)
endforeach()
target_link_libraries(test_quota PRIVATE PkgConfig::QUOTA_DEPENDENCIES)

file(GLOB scripts CONFIGURE_DEPENDS e2e/test_*.py)
foreach(script IN LISTS scripts)
  get_filename_component(name ${script} NAME_WE)
  add_test(NAME e2e_${name} COMMAND ${MANE_TEST_PYTHON} -B -m unittest -v ${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/e2e)
  set_tests_properties(e2e_${name} PROPERTIES LABELS e2e ENVIRONMENT
                       "MANE=$<TARGET_FILE:mane>;MANE_TEST_PLUGINS=${MANE_TEST_PLUGINS}")
endforeach()
set_tests_properties(e2e_test_package PROPERTIES RESOURCE_LOCK install)
# The longest start first, so that no core idles at the end.
set_tests_properties(e2e_test_validator e2e_test_shots test_hair_contact PROPERTIES COST 60)
