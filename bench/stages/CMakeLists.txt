add_executable(bench_stages stages.c)
target_link_libraries(bench_stages PRIVATE mane_bench)
add_dependencies(bench_stages operators)
