add_executable(bench_cards cards.c)
target_link_libraries(bench_cards PRIVATE mane_bench)
add_dependencies(bench_cards operators)
