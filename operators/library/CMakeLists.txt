# What the operators share. Each folder uses only those before it in scripts/layers.py.
add_library(mane_operator_library_headers INTERFACE)
target_include_directories(mane_operator_library_headers INTERFACE . .. ../include ../../base)
target_link_libraries(mane_operator_library_headers INTERFACE mane_headers)

set(kernels collide/kernel.c spatial/point_packet.c strands/kernels.c surface/frames.c surface/gauge.c)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(REMOVE_ITEM sources ${kernels})
add_library(mane_operator_library STATIC ${sources})
mane_add_kernels(mane_operator_library ${kernels})
target_link_libraries(mane_operator_library PUBLIC mane_operator_library_headers mane_math)

# What an operator that uses images/ links.
find_package(PNG REQUIRED)
find_package(JPEG REQUIRED)
target_include_directories(mane_operator_library SYSTEM PRIVATE ${PNG_INCLUDE_DIRS} ${JPEG_INCLUDE_DIRS})
add_library(mane_images INTERFACE)
target_link_libraries(mane_images INTERFACE PNG::PNG JPEG::JPEG ${CMAKE_DL_LIBS})

# The others are opened by their sonames on first use: see images/late_library.h.
function(open_late source macro name header)
  find_library(${macro} ${name} REQUIRED)
  find_path(${macro}_HEADERS ${header} PATH_SUFFIXES OpenEXR REQUIRED)
  file(REAL_PATH ${${macro}} file)
  string(REGEX MATCH "[^/]*\\.so\\.[0-9]+" soname ${file})
  set_property(SOURCE ${source} APPEND PROPERTY COMPILE_DEFINITIONS ${macro}="${soname}")
  set_property(SOURCE ${source} APPEND PROPERTY COMPILE_OPTIONS -idirafter${${macro}_HEADERS})
endfunction()
open_late(images/tiff.c TIFF_LIBRARY tiff tiffio.h)
open_late(images/exr.c OPENEXR_CORE_LIBRARY OpenEXRCore openexr.h)
open_late(images/exr.c OPENEXR_LIBRARY OpenEXR ImfCRgbaFile.h)
