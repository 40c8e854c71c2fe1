mane_add_operator(preview LIBRARIES mane_images
                  KERNELS film.c occluders.c pieces.c raster.c segments.c shading.c strand_color.c
                          strands.c stroke.c)
