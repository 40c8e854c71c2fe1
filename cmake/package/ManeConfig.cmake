# find_package(Mane) defines:
#   Mane::mane      the library, for programs that embed the engine
#   Mane::plugin    the headers alone, for plugins
#   Mane::command   the `mane` program
#   mane_add_plugin(NAME source...)   builds NAME.so; with testing enabled, also validates it
get_filename_component(Mane_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

if(NOT TARGET Mane::plugin)
  add_library(Mane::plugin INTERFACE IMPORTED)
  target_include_directories(Mane::plugin INTERFACE "${Mane_PREFIX}/include")
  add_library(Mane::mane SHARED IMPORTED)
  set_target_properties(Mane::mane PROPERTIES IMPORTED_LOCATION "${Mane_PREFIX}/lib/libmane.so.1")
  target_link_libraries(Mane::mane INTERFACE Mane::plugin)
  add_executable(Mane::command IMPORTED)
  set_target_properties(Mane::command PROPERTIES IMPORTED_LOCATION "${Mane_PREFIX}/bin/mane")
endif()

function(mane_add_plugin name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE Mane::plugin m)
  # Fused multiply-adds, and the roundings that gcc 12's SLP vectoriser drops, would make results
  # depend on the processor.
  target_compile_options(${name} PRIVATE -ffp-contract=off -fno-tree-slp-vectorize)
  set_target_properties(${name} PROPERTIES PREFIX "" C_VISIBILITY_PRESET hidden
                        CXX_VISIBILITY_PRESET hidden)
  add_test(NAME validate_${name} COMMAND Mane::command plugin test $<TARGET_FILE:${name}>)
endfunction()
