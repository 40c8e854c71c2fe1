cmake_minimum_required(VERSION 3.20)
project(Mane VERSION 0.2.0 LANGUAGES C)

option(MANE_TESTS "Build the tests" OFF)
option(MANE_BENCH "Build the benchmarks" OFF)
set(MANE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(cmake/Compiler.cmake)
include(cmake/Operators.cmake)
include(cmake/OpenUSD.cmake)
find_package(PkgConfig REQUIRED)

# The build tree has the layout of an installation, so plugins are found the same way in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_INSTALL_RPATH $ORIGIN/../lib)
set(MANE_OPERATOR_DIRECTORY ${PROJECT_BINARY_DIR}/lib/mane)

add_subdirectory(base)
add_subdirectory(core)
add_subdirectory(operators)
add_subdirectory(cli)
add_subdirectory(hosts/hydra)
include(cmake/Package.cmake)

if(MANE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(MANE_BENCH)
  add_subdirectory(bench)
endif()
