# Flags for all of the project's code.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_C_FLAGS_RELEASE "-O2")

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wvla -Wno-psabi -ffunction-sections
                    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>")
# Contraction would round differently on each instruction set. Without errno, sqrt vectorises.
add_compile_options(-ffp-contract=off -fno-math-errno)
# Where gcc 12 packs neighbouring statements into a vector, it drops the rounding of (double)(float)x.
add_compile_options(-fno-tree-slp-vectorize)
# Keys hash the plugin's binary, which must not depend on where the checkout lies.
add_compile_options(-ffile-prefix-map=${PROJECT_SOURCE_DIR}=.)
add_link_options(-Wl,--gc-sections)

if(MANE_SANITIZE)
  add_compile_options(-O1 -g1 -fsanitize=${MANE_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${MANE_SANITIZE})
endif()
