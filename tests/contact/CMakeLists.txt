# The exact test of crossing faces, for tests/python. Only its answers matter, so it is never
# sanitized, and those builds skip what needs it.
find_path(CGAL_HEADERS CGAL/box_intersection_d.h)
if(NOT CGAL_HEADERS OR MANE_SANITIZE)
  return()
endif()
enable_language(CXX)
add_executable(count_crossings count_crossings.cpp)
set_target_properties(count_crossings PROPERTIES CXX_STANDARD 17
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_compile_options(count_crossings PRIVATE -O1 -g0 -frounding-math)
target_link_libraries(count_crossings PRIVATE gmp mpfr)
