/* Colours are linear red, green and blue in a quad. Parameters and pictures are sRGB. */
#ifndef MANE_PREVIEW_COLOR_H
#define MANE_PREVIEW_COLOR_H

#include "math/quad.h"

static inline float linear_from_srgb(float value) {
    value = clamp_float(value, 0, 1);
    return value <= 0.04045f ? value / 12.92f : powf((value + 0.055f) / 1.055f, 2.4f);
}

static inline float srgb_from_linear(float value) {
    return value <= 0.0031308f ? value * 12.92f : 1.055f * powf(value, 1 / 2.4f) - 0.055f;
}

static inline quad color_from_srgb(vec3 srgb) {
    return (quad){linear_from_srgb(srgb.x), linear_from_srgb(srgb.y), linear_from_srgb(srgb.z), 0};
}

#endif
