/* The images of materials, filtered over what a pixel covers. A run prepares each only once. */
#ifndef MANE_PREVIEW_TEXTURES_H
#define MANE_PREVIEW_TEXTURES_H

#include "images/materials.h"
#include "math/quad.h"

typedef struct texture texture;

/* Zero it to begin. */
typedef struct texture_store {
    texture *first;
} texture_store;

/* The texture of a material that has a `file`. NULL once it has failed the call. */
const texture *find_texture(mane_call *call, texture_store *store, const material *own);

/* Frees those that have not been asked for since the last time. */
void drop_unused_textures(texture_store *store);

void free_textures(texture_store *store);

/* At the image's full resolution. */
float sample_alpha(const texture *from, vec2 uv);

/* The mean linear colour and alpha around `uv`, which changes by `across` and `down` from pixel to
 * pixel. The image repeats. */
quad sample_footprint(const texture *from, vec2 uv, vec2 across, vec2 down);

#endif
