add_executable(bench_engine engine.c)
target_link_libraries(bench_engine PRIVATE mane_bench)
add_dependencies(bench_engine operators)
