find_package(PNG REQUIRED)
find_package(JPEG REQUIRED)
mane_add_operator(preview LIBRARIES PNG::PNG JPEG::JPEG
                  KERNELS film.c occluders.c pieces.c raster.c segments.c shading.c strand_color.c
                          strands.c stroke.c)
