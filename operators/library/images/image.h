/* PNG files as data: values are read as stored, with no gamma or colour profile. */
#ifndef MANE_CHANNEL_IMAGE_H
#define MANE_CHANNEL_IMAGE_H

#include "values/geometry.h"

typedef struct image {
    uint8_t *bytes; /* scratch memory; rows from the top, 16-bit values high byte first */
    size_t width, height;
    size_t channels; /* grey, grey and alpha, RGB or RGBA */
    size_t depth;    /* bytes a value */
} image;

bool read_image(mane_call *call, const char *path, image *out);

/* RGBA in [0, 1], filtered bilinearly and clamped at the edges. v = 0 is the bottom. */
void sample_image(const image *from, vec2 uv, float rgba[4]);

#endif
