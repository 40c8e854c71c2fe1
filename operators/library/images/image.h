/* PNG, JPEG, TIFF and EXR files, told apart by their first bytes. An operator that uses this folder
 * links mane_images. */
#ifndef MANE_IMAGES_IMAGE_H
#define MANE_IMAGES_IMAGE_H

#include "values/geometry.h"

typedef enum image_kind { IMAGE_UNKNOWN, IMAGE_PNG, IMAGE_JPEG, IMAGE_TIFF, IMAGE_EXR } image_kind;

typedef enum value_format { BYTES, SHORTS, HALVES, FLOATS } value_format;

/* In the order of COLOR_SPACE_CHOICES. */
typedef enum color_space { SPACE_LINEAR, SPACE_SRGB, SPACE_ACESCG, SPACE_AUTO } color_space;

#define COLOR_SPACE_CHOICES "linear|srgb|acescg|auto"

typedef struct pixel_box {
    int64_t left, top;
    size_t width, height;
} pixel_box;

typedef struct bitmap {
    uint8_t *bytes; /* scratch memory: the pixels of `stored`, in rows from the top */
    size_t width, height;
    pixel_box stored; /* an EXR may hold less than its picture, which is 0 there, or more */
    size_t channels;  /* grey, grey and alpha, RGB or RGBA */
    value_format format;
    bool premultiplied;
    color_space space;   /* never SPACE_AUTO once it has been read */
    const float *linear; /* of each integer in SPACE_SRGB, or NULL */
} bitmap;

image_kind kind_of_image(const void *start, size_t size);

/* Pixels will come as linear Rec. 709 that is not multiplied by alpha, except that SPACE_LINEAR
 * leaves them as they are stored. */
bool read_image(mane_call *call, const char *path, color_space space, bitmap *out);

/* The same for a file's bytes, in SPACE_AUTO. `name` is for messages. */
bool decode_image(mane_call *call, const char *name, const mane_array *bytes, bitmap *out);

/* Replaces a file's bytes with those of an 8-bit sRGB PNG, in scratch memory. */
bool transcode_to_png(mane_call *call, const char *name, mane_array *bytes);

float srgb_to_linear(double encoded);

void bitmap_pixel(const bitmap *from, size_t x, size_t y, float rgba[4]);

/* Filtered bilinearly, and clamped at the edges. v = 0 is the bottom. */
void sample_image(const bitmap *from, vec2 uv, float rgba[4]);

/* The same for an image that repeats. */
static inline void sample_repeating(const bitmap *from, vec2 uv, float rgba[4]) {
    sample_image(from, (vec2){uv.x - floorf(uv.x), uv.y - floorf(uv.y)}, rgba);
}

#endif
