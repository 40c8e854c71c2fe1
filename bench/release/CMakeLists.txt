add_executable(bench_release release.c)
target_compile_definitions(bench_release PRIVATE SOURCE_FOLDER="${PROJECT_SOURCE_DIR}"
                                                 BUILD_FOLDER="${PROJECT_BINARY_DIR}")
target_link_libraries(bench_release PRIVATE mane_bench)
add_dependencies(bench_release operators mane)
