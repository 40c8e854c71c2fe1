#include "images/decoders.h"

#include <png.h>

/* Deflate's greatest compression ratio. */
enum { DEFLATE_LIMIT = 1032 };

static void on_error(png_structp png, png_const_charp message) {
    const image_file *from = png_get_error_ptr(png);
    mane_fail(from->call, "%s is not a readable PNG (%s); save the texture as PNG again",
              from->name, feof(from->file) ? "it ends too soon" : message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message) {
    (void)png;
    (void)message;
}

static bool read_pixels(const image_file *from, png_structp png, png_infop info, bitmap *out) {
    png_init_io(png, from->file);
    png_read_info(png, info);
    out->width = png_get_image_width(png, info);
    out->height = png_get_image_height(png, info);
    if (out->height * png_get_rowbytes(png, info) / DEFLATE_LIMIT > from->size) {
        png_error(png, "it is too short for the size it states");
    }
    png_set_expand(png);
    png_set_swap(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    out->channels = png_get_channels(png, info);
    out->format = png_get_bit_depth(png, info) == 16 ? SHORTS : BYTES;
    size_t row_size = png_get_rowbytes(png, info);
    out->bytes = mane_scratch(from->call, out->height, row_size);
    for (size_t row = 0; out->bytes && row < (size_t)passes * out->height; row++) {
        png_read_row(png, out->bytes + row % out->height * row_size, NULL);
    }
    return out->bytes != NULL;
}

static bool read_guarded(const image_file *from, png_structp png, png_infop info, bitmap *out) {
    if (setjmp(png_jmpbuf(png))) {
        return false;
    }
    return read_pixels(from, png, info, out);
}

bool decode_png(image_file *from, bitmap *out) {
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, from, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    bool read = info ? read_guarded(from, png, info, out)
                     : mane_fail(from->call, "out of memory reading the texture %s", from->name);
    png_destroy_read_struct(&png, &info, NULL);
    return read;
}
