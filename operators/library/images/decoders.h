/* What the decoders share. Each fills in a bitmap that comes zeroed but for its `space`. */
#ifndef MANE_IMAGES_DECODERS_H
#define MANE_IMAGES_DECODERS_H

#include "images/image.h"

#include <stdio.h>

typedef struct image_file {
    mane_call *call;
    const char *name; /* for messages */
    const char *path;
    FILE *file;
    size_t size;
} image_file;

bool decode_png(image_file *from, bitmap *out);
bool decode_jpeg(image_file *from, bitmap *out);
bool decode_tiff(image_file *from, bitmap *out);
bool decode_exr(image_file *from, bitmap *out);

static inline size_t value_size(value_format format) {
    return format == BYTES ? 1 : format == FLOATS ? 4 : 2;
}

/* The limit of TIFF and EXR, whose files can be tiny whatever size they state. */
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
enum { MOST_SIDE = 512 };
#else
enum { MOST_SIDE = 16384 };
#endif

static inline bool check_pixel_count(const image_file *from, size_t width, size_t height) {
    return (width > 0 && height > 0 && height <= (size_t)MOST_SIDE * MOST_SIDE / width) ||
           mane_fail(from->call,
                     "%s has %zu by %zu pixels, and the limit is as many as %d by %d; scale it "
                     "down, or split it into UDIM tiles",
                     from->name, width, height, MOST_SIDE, MOST_SIDE);
}

#endif
