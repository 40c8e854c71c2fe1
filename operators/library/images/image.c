#include "images/decoders.h"
#include "math/portable_math.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

enum { JPEG_FIRST_BYTE = 0xff };

static bool decode_and_close(image_file from, bitmap *out) {
    if (!from.file) {
        return mane_fail(from.call, "cannot open the texture %s: %s", from.path, strerror(errno));
    }
    *out = (bitmap){0};
    bool is_jpeg = ungetc(getc(from.file), from.file) == JPEG_FIRST_BYTE;
    bool read = is_jpeg ? decode_jpeg(&from, out) : decode_png(&from, out);
    (void)fclose(from.file);
    return read;
}

bool read_image(mane_call *call, const char *path, bitmap *out) {
    struct stat status;
    size_t size = stat(path, &status) == 0 ? (size_t)status.st_size : 0;
    return decode_and_close((image_file){call, path, fopen(path, "rbe"), size}, out);
}

bool decode_image(mane_call *call, const char *name, const mane_array *bytes, bitmap *out) {
    size_t size = bytes->count * mane_element_size(bytes);
    return decode_and_close(
        (image_file){call, name, fmemopen((void *)bytes->data, size, "rb"), size}, out);
}

float srgb_to_linear(double encoded) {
    return (float)(encoded <= 0.04045 ? encoded / 12.92
                                      : portable_pow((encoded + 0.055) / 1.055, 2.4));
}

bool treat_as_srgb(mane_call *call, bitmap *picture) {
    size_t count = (size_t)1 << (8 * picture->depth);
    float *linear = mane_scratch(call, count, sizeof *linear);
    for (size_t i = 0; linear && i < count; i++) {
        linear[i] = srgb_to_linear((double)i / (double)(count - 1));
    }
    picture->linear = linear;
    return linear != NULL;
}

static float value_at(const bitmap *from, size_t x, size_t y, size_t channel) {
    const uint8_t *at =
        from->bytes + ((y * from->width + x) * from->channels + channel) * from->depth;
    int stored = from->depth == 2 ? at[0] << 8 | at[1] : at[0];
    bool is_alpha = from->channels % 2 == 0 && channel + 1 == from->channels;
    return from->linear && !is_alpha ? from->linear[stored]
                                     : (float)stored / (from->depth == 2 ? 65535.0f : 255.0f);
}

void sample_image(const bitmap *from, vec2 uv, float rgba[4]) {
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
