#include "images/png_file.h"

#include "images/image.h"

#include <png.h>

void fill_srgb_table(srgb_table *table) {
    size_t step = 0;
    for (int code = 0; code <= UINT8_MAX; code++) {
        float end = srgb_to_linear((code + 0.5) / UINT8_MAX) * SRGB_STEPS;
        for (; step <= SRGB_STEPS && (float)step < end; step++) {
            table->codes[step] = (uint8_t)code;
        }
    }
}

bool encode_png(mane_call *call, const char *name, const uint8_t *pixels, size_t width,
                size_t height, size_t channels, mane_array *file) {
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = (png_uint_32)width,
                     .height = (png_uint_32)height,
                     .format = channels == 4   ? PNG_FORMAT_RGBA
                               : channels == 3 ? PNG_FORMAT_RGB
                                               : PNG_FORMAT_GRAY,
                     .flags = PNG_IMAGE_FLAG_FAST};
    png_alloc_size_t size = 2 * height * (width * channels + 1) + 4096;
    void *bytes = mane_scratch(call, size, 1);
    bool written =
        bytes && (png_image_write_to_memory(&png, bytes, &size, 0, pixels, 0, NULL) ||
                  mane_fail(call, "%s cannot be kept as a PNG: %s", name, png.message));
    *file = (mane_array){bytes, size, 1, MANE_U8};
    return written;
}
