#include "image.h"

#include <errno.h>
#include <png.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* Deflate's greatest compression ratio. */
enum { DEFLATE_LIMIT = 1032 };

typedef struct reader {
    mane_call *call;
    const char *path;
    FILE *file;
} reader;

static void on_error(png_structp png, png_const_charp message) {
    const reader *from = png_get_error_ptr(png);
    mane_fail(from->call, "%s is not a readable PNG (%s); save the texture as PNG again",
              from->path, feof(from->file) ? "it ends too soon" : message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message) {
    (void)png;
    (void)message;
}

static bool read_pixels(const reader *from, png_structp png, png_infop info, image *out) {
    png_init_io(png, from->file);
    png_read_info(png, info);
    out->width = png_get_image_width(png, info);
    out->height = png_get_image_height(png, info);
    struct stat status;
    if (fstat(fileno(from->file), &status) == 0 &&
        out->height * png_get_rowbytes(png, info) / DEFLATE_LIMIT > (size_t)status.st_size) {
        png_error(png, "it is too short for the size it states");
    }
    png_set_expand(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    out->channels = png_get_channels(png, info);
    out->depth = png_get_bit_depth(png, info) / 8;
    size_t row_size = png_get_rowbytes(png, info);
    out->bytes = mane_scratch(from->call, out->height, row_size);
    for (size_t row = 0; out->bytes && row < (size_t)passes * out->height; row++) {
        png_read_row(png, out->bytes + row % out->height * row_size, NULL);
    }
    return out->bytes != NULL;
}

static bool read_guarded(const reader *from, png_structp png, png_infop info, image *out) {
    if (setjmp(png_jmpbuf(png))) {
        return false;
    }
    return read_pixels(from, png, info, out);
}

bool read_image(mane_call *call, const char *path, image *out) {
    reader from = {call, path, fopen(path, "rbe")};
    if (!from.file) {
        return mane_fail(call, "cannot open the texture %s: %s", path, strerror(errno));
    }
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &from, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    bool read = info ? read_guarded(&from, png, info, out)
                     : mane_fail(call, "out of memory reading the texture %s", path);
    png_destroy_read_struct(&png, &info, NULL);
    (void)fclose(from.file);
    return read;
}

static float value_at(const image *from, size_t x, size_t y, size_t channel) {
    const uint8_t *at =
        from->bytes + ((y * from->width + x) * from->channels + channel) * from->depth;
    return from->depth == 2 ? (float)(at[0] << 8 | at[1]) / 65535 : (float)at[0] / 255;
}

void sample_image(const image *from, vec2 uv, float rgba[4]) {
    float x = clamp_float(uv.x * (float)from->width - 0.5f, 0, (float)(from->width - 1));
    float y = clamp_float((1 - uv.y) * (float)from->height - 0.5f, 0, (float)(from->height - 1));
    size_t left = (size_t)x;
    size_t top = (size_t)y;
    size_t right = left + (left + 1 < from->width);
    size_t bottom = top + (top + 1 < from->height);
    float across = x - (float)left;
    float stored[4] = {0, 0, 0, 0};
    for (size_t c = 0; c < from->channels; c++) {
        stored[c] = lerp_float(
            lerp_float(value_at(from, left, top, c), value_at(from, right, top, c), across),
            lerp_float(value_at(from, left, bottom, c), value_at(from, right, bottom, c), across),
            y - (float)top);
    }
    for (int c = 0; c < 3; c++) {
        rgba[c] = stored[from->channels > 2 ? c : 0];
    }
    rgba[3] = from->channels == 4 ? stored[3] : from->channels == 2 ? stored[1] : 1;
}
