# libFuzzer targets, which need Clang. tests/fuzz/run builds and runs them.
option(MANE_FUZZ "Build the libFuzzer targets" OFF)
if(NOT MANE_FUZZ)
  return()
endif()

foreach(target mane_library mane_expression mane_operator_library mane_fbx op_brushes op_formats)
  target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link)
endforeach()
# ufbx is fuzzed by its makers. Its coverage only leads the way to files that Mane's module reads.
target_compile_options(ufbx PRIVATE -fsanitize-coverage=inline-8bit-counters,pc-table)

target_compile_definitions(mane_library PRIVATE FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
set_property(SOURCE ../../operators/library/images/tiff.c ../../operators/library/images/exr.c
             TARGET_DIRECTORY mane_operator_library
             APPEND PROPERTY COMPILE_DEFINITIONS FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)

add_custom_target(fuzzers)
foreach(name graph preset bake cache sculpt paint stroke abc fbx gltf hair json mdd obj pc2 tfx
             tfxmesh image mtl)
  add_executable(fuzz_${name} fuzz.c)
  target_link_libraries(fuzz_${name} PRIVATE mane_library mane_hand_file)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzz_${name} operators)
  add_dependencies(fuzzers fuzz_${name})
endforeach()

add_executable(fuzz_expression expression.c)
target_link_libraries(fuzz_expression PRIVATE mane_expression)
target_link_options(fuzz_expression PRIVATE -fsanitize=fuzzer)
add_dependencies(fuzzers fuzz_expression)
