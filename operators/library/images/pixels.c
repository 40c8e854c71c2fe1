/* From stored values to colours. Each pixel is converted before it is filtered. */
#include "images/image.h"

#include "math/half.h"
#include "math/portable_math.h"

float srgb_to_linear(double encoded) {
    return (float)(encoded <= 0.04045 ? encoded / 12.92
                                      : portable_pow((encoded + 0.055) / 1.055, 2.4));
}

/* `table` replaces the scaling of integers, and may be NULL. */
static inline float value_at(const bitmap *from, size_t index, const float *table) {
    const void *values = from->bytes;
    if (from->format > SHORTS) {
        return from->format == FLOATS ? ((const float *)values)[index]
                                      : half_to_float(((const uint16_t *)values)[index]);
    }
    int stored = from->format == SHORTS ? ((const uint16_t *)values)[index] : from->bytes[index];
    return table ? table[stored] : (float)stored / (from->format == SHORTS ? 65535.0f : 255.0f);
}

/* With Bradford's adaptation of the white. Colours outside Rec. 709 are clipped to it. */
static void convert_from_acescg(float rgb[3]) {
    static const vec3 rows[] = {{1.705051f, -0.621792f, -0.083259f},
                                {-0.130257f, 1.140805f, -0.010548f},
                                {-0.024003f, -0.128969f, 1.152972f}};
    vec3 wide = {rgb[0], rgb[1], rgb[2]};
    for (int c = 0; c < 3; c++) {
        float value = vec3_dot(rows[c], wide);
        rgb[c] = value < 0 ? 0 : value;
    }
}

void bitmap_pixel(const bitmap *from, size_t x, size_t y, float rgba[4]) {
    x -= (size_t)from->stored.left;
    y -= (size_t)from->stored.top;
    if (x >= from->stored.width || y >= from->stored.height) {
        rgba[0] = rgba[1] = rgba[2] = rgba[3] = 0;
        return;
    }
    size_t first = (y * from->stored.width + x) * from->channels;
    rgba[3] = from->channels % 2 ? 1 : value_at(from, first + from->channels - 1, NULL);
    for (size_t c = 0; c < 3; c++) {
        float value = value_at(from, first + (from->channels > 2 ? c : 0), from->linear);
        value = from->premultiplied && rgba[3] > 0 ? value / rgba[3] : value;
        bool encoded = from->space == SPACE_SRGB && !from->linear && isfinite(value);
        rgba[c] = encoded ? srgb_to_linear(value) : value;
    }
    if (from->space == SPACE_ACESCG) {
        convert_from_acescg(rgba);
    }
}

void sample_image(const bitmap *from, vec2 uv, float rgba[4]) {
    float x = clamp_float(uv.x * (float)from->width - 0.5f, 0, (float)(from->width - 1));
    float y = clamp_float((1 - uv.y) * (float)from->height - 0.5f, 0, (float)(from->height - 1));
    size_t left = (size_t)x;
    size_t top = (size_t)y;
    float around[4][4];
    for (size_t k = 0; k < 4; k++) {
        bitmap_pixel(from, left + (k % 2 && left + 1 < from->width),
                     top + (k / 2 && top + 1 < from->height), around[k]);
    }
    float across = x - (float)left;
    for (size_t c = 0; c < 4; c++) {
        rgba[c] = lerp_float(lerp_float(around[0][c], around[1][c], across),
                             lerp_float(around[2][c], around[3][c], across), y - (float)top);
    }
}
