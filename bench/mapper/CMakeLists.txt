add_executable(bench_mapper mapper.c)
target_link_libraries(bench_mapper PRIVATE mane_bench)
add_dependencies(bench_mapper operators)
