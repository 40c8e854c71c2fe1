cmake_minimum_required(VERSION 3.20)
project(ManeEmbedding LANGUAGES C)

find_package(Mane REQUIRED)
add_executable(count_points count_points.c)
target_link_libraries(count_points PRIVATE Mane::mane)
add_executable(tune_live tune_live.c)
target_link_libraries(tune_live PRIVATE Mane::mane)
