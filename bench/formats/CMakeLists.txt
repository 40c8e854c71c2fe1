add_executable(bench_write write.c)
target_link_libraries(bench_write PRIVATE mane_bench)
add_dependencies(bench_write operators)
