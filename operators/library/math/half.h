/* The 16-bit floats of IEEE 754. */
#ifndef MANE_MATH_HALF_H
#define MANE_MATH_HALF_H

#include <math.h>
#include <stdint.h>

static inline float half_to_float(uint16_t bits) {
    int exponent = bits >> 10 & 0x1f;
    float fraction = (float)(bits & 0x3ff);
    float magnitude = exponent == 0x1f ? (fraction ? NAN : INFINITY)
                      : exponent == 0  ? fraction * 0x1p-24f
                                       : (fraction + 1024) * 0x1p-25f * (float)(1 << exponent);
    return bits >> 15 ? -magnitude : magnitude;
}

#endif
