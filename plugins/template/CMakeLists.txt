cmake_minimum_required(VERSION 3.20)
project(my_operator LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
find_package(Mane REQUIRED HINTS "@MANE_PREFIX@")
enable_testing()

mane_add_plugin(my_operator my_operator.c)
add_test(NAME example COMMAND Mane::command run ${PROJECT_SOURCE_DIR}/example.json --plugins .)
