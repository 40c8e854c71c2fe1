add_executable(bench_shot shot.c fox.c yeti.c)
target_compile_definitions(bench_shot PRIVATE SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
target_link_libraries(bench_shot PRIVATE mane_bench)
add_dependencies(bench_shot operators)
