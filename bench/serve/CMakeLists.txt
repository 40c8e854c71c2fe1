add_executable(bench_serve serve.c page.c)
target_link_libraries(bench_serve PRIVATE mane_bench)
target_compile_definitions(bench_serve PRIVATE MANE_PROGRAM="$<TARGET_FILE:mane>")
add_dependencies(bench_serve mane operators)
