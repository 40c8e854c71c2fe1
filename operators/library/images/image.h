/* PNG and JPEG files. Colour profiles in them are ignored: the caller says how values are encoded.
 * An operator that uses this folder links libpng and libjpeg. */
#ifndef MANE_IMAGES_IMAGE_H
#define MANE_IMAGES_IMAGE_H

#include "values/geometry.h"

typedef struct bitmap {
    uint8_t *bytes; /* scratch memory; rows from the top, 16-bit values high byte first */
    size_t width, height;
    size_t channels;     /* grey, grey and alpha, RGB or RGBA */
    size_t depth;        /* bytes a value */
    const float *linear; /* for each stored value of a colour, or NULL to take it as it is */
} bitmap;

bool read_image(mane_call *call, const char *path, bitmap *out);

/* The same for a file's bytes. `name` is for messages. */
bool decode_image(mane_call *call, const char *name, const mane_array *bytes, bitmap *out);

/* Has the image's colours converted from sRGB when it is sampled. */
bool treat_as_srgb(mane_call *call, bitmap *picture);

float srgb_to_linear(double encoded);

/* RGBA in [0, 1], filtered bilinearly and clamped at the edges. v = 0 is the bottom. */
void sample_image(const bitmap *from, vec2 uv, float rgba[4]);

/* The same for an image that repeats. */
static inline void sample_repeating(const bitmap *from, vec2 uv, float rgba[4]) {
    sample_image(from, (vec2){uv.x - floorf(uv.x), uv.y - floorf(uv.y)}, rgba);
}

#endif
