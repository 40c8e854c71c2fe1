#include "image.h"

#include <errno.h>
#include <png.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

/* libpng would print its message. The cause is in errno: a full disk, or no memory. */
static void give_up(png_structp png, png_const_charp message) {
    (void)message;
    png_longjmp(png, 1);
}

static bool encode_rows(png_structp png, png_infop info, const image *picture) {
    if (setjmp(png_jmpbuf(png))) {
        return false;
    }
    png_set_IHDR(png, info, (png_uint_32)picture->width, (png_uint_32)picture->height, 8,
                 picture->channels == 4 ? PNG_COLOR_TYPE_RGBA : PNG_COLOR_TYPE_RGB,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_sRGB(png, info, PNG_sRGB_INTENT_PERCEPTUAL);
    /* Hair has few repeats, so stronger compression costs much time and saves little. */
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_SUB);
    png_set_compression_strategy(png, Z_RLE);
    png_write_info(png, info);
    for (int y = 0; y < picture->height; y++) {
        png_write_row(png, image_pixel(picture, 0, y));
    }
    png_write_end(png, info);
    return true;
}

static bool encode(const image *picture, FILE *file) {
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, give_up, NULL);
    png_infop info = png ? png_create_info_struct(png) : NULL;
    if (info) {
        png_init_io(png, file);
    }
    bool encoded = info && encode_rows(png, info, picture);
    png_destroy_write_struct(&png, &info);
    return encoded;
}

bool write_png(mane_call *call, const image *picture, const char *path) {
    const char *staged = mane_stage_file(call, path);
    if (!staged) {
        return false;
    }
    FILE *file = fopen(staged, "wb");
    bool written = file && encode(picture, file);
    int cause = errno;
    if (file && fclose(file) != 0 && written) {
        written = false;
        cause = errno;
    }
    if (!written) {
        return mane_fail(call, "cannot write %s: %s", path, strerror(cause));
    }
    return mane_commit_file(call, staged);
}
