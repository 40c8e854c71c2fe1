/* The finished picture. */
#ifndef MANE_PREVIEW_IMAGE_H
#define MANE_PREVIEW_IMAGE_H

#include "mane/plugin.h"

/* Rows from the top, of sRGB bytes. A fourth channel is straight (not premultiplied) alpha. */
typedef struct image {
    int width, height, channels;
    uint8_t *bytes;
} image;

static inline uint8_t *image_pixel(const image *picture, int x, int y) {
    return picture->bytes +
           ((size_t)y * (size_t)picture->width + (size_t)x) * (size_t)picture->channels;
}

/* The file is written atomically. */
bool write_png(mane_call *call, const image *picture, const char *path);

#endif
