/* Samples the texture that the parameter `path` names, or without one the mesh's own materials. */
#ifndef MANE_IMAGES_TEXTURE_H
#define MANE_IMAGES_TEXTURE_H

#include "images/image.h"

/* In the order of the choices of `channel.component`. */
typedef enum texture_component { LUMINANCE, RED, GREEN, BLUE, ALPHA, COLOR } texture_component;

/* Declares the tiles of a UDIM texture. */
bool declare_texture(mane_call *call);

/* One number, or three for COLOR, for each corner of a mesh, each root or each strand; in scratch
 * memory. A file is read in the parameter `color_space`, and materials in their own. */
const float *sample_texture(mane_call *call, const mane_value *geometry,
                            texture_component component);

#endif
