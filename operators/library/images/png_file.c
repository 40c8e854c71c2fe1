#include "images/png_file.h"

#include "images/image.h"

#include <png.h>
#include <string.h>
#include <zlib.h>

void fill_srgb_table(srgb_table *table) {
    size_t step = 0;
    for (int code = 0; code <= UINT8_MAX; code++) {
        float end = srgb_to_linear((code + 0.5) / UINT8_MAX) * SRGB_STEPS;
        for (; step <= SRGB_STEPS && (float)step < end; step++) {
            table->codes[step] = (uint8_t)code;
        }
    }
}

typedef struct encoding {
    mane_call *call;
    const char *name;
    const uint8_t *pixels;
    size_t width, height, channels;
    uint8_t *bytes;
    size_t size, room;
} encoding;

static void on_error(png_structp png, png_const_charp message) {
    const encoding *job = png_get_error_ptr(png);
    mane_fail(job->call, "%s cannot be kept as a PNG: %s", job->name, message);
    png_longjmp(png, 1);
}

static void append(png_structp png, png_bytep bytes, size_t size) {
    encoding *job = png_get_io_ptr(png);
    if (size > job->room - job->size) {
        job->room = 2 * job->room + size;
        if (!(job->bytes = mane_scratch_resize(job->call, job->bytes, job->room, 1))) {
            png_error(png, "out of memory");
        }
    }
    memcpy(job->bytes + job->size, bytes, size);
    job->size += size;
}

static void flush_nothing(png_structp png) {
    (void)png;
}

/* Hair runs down an atlas, so a row differs little from the one above. */
static bool encode_rows(png_structp png, png_infop info, encoding *job) {
    if (setjmp(png_jmpbuf(png))) {
        return false;
    }
    png_set_write_fn(png, job, append, flush_nothing);
    png_set_IHDR(png, info, (png_uint_32)job->width, (png_uint_32)job->height, 8,
                 job->channels == 4   ? PNG_COLOR_TYPE_RGBA
                 : job->channels == 3 ? PNG_COLOR_TYPE_RGB
                                      : PNG_COLOR_TYPE_GRAY,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_BASE, PNG_FILTER_TYPE_BASE);
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
    png_set_compression_strategy(png, Z_RLE);
    png_write_info(png, info);
    for (size_t y = 0; y < job->height; y++) {
        png_write_row(png, job->pixels + y * job->width * job->channels);
    }
    png_write_end(png, NULL);
    return true;
}

bool encode_png(mane_call *call, const char *name, const uint8_t *pixels, size_t width,
                size_t height, size_t channels, mane_array *file) {
    encoding job = {call, name, pixels, width, height, channels, NULL, 0, 0};
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, &job, on_error, NULL);
    png_infop info = png_create_info_struct(png);
    bool written = info ? encode_rows(png, info, &job) : mane_fail(call, "out of memory");
    png_destroy_write_struct(&png, &info);
    *file = (mane_array){job.bytes, job.size, 1, MANE_U8};
    return written;
}
