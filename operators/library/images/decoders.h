#ifndef MANE_IMAGES_DECODERS_H
#define MANE_IMAGES_DECODERS_H

#include "images/image.h"

#include <stdio.h>

typedef struct image_file {
    mane_call *call;
    const char *path;
    FILE *file;
    size_t size;
} image_file;

bool decode_png(image_file *from, bitmap *out);
bool decode_jpeg(image_file *from, bitmap *out);

#endif
