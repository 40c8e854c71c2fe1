/* Elementary functions in lanes, from correctly rounded operations alone, so with the same bits on
 * every machine. Each reduces its argument and sums a Taylor series, and is good to about 1e-6. */
#ifndef MANE_SIMD_LANES_MATH_H
#define MANE_SIMD_LANES_MATH_H

#include "simd/lanes.h"

#include <float.h>

/* ln 2 and pi / 2 in parts. All but the last have so few bits that their multiples are exact. */
#define LN2_HIGH 0x1.62ep-1f
#define LN2_LOW 3.19461849e-5f
#define HALF_PI_HIGH 0x1.92p0f
#define HALF_PI_MIDDLE 0x1.fb4p-12f
#define HALF_PI_LOW 7.54978995e-8f
#define HALF_PI 1.57079633f

LANE_INLINE vint vfloat_is_nan(vfloat x) {
    return ~(vfloat_abs(x) <= INFINITY);
}

LANE_INLINE vfloat vfloat_floor(vfloat x) {
    vint has_fraction = vfloat_abs(x) < 0x1p23f;
    vfloat whole = vfloat_from_ints(vint_from_floats(vfloat_where(has_fraction, x)));
    return vfloat_select(has_fraction, whole - vfloat_where(whole > x, vfloat_all(1)), x);
}

LANE_INLINE vfloat power_of_two(vint exponent) {
    return (vfloat)((exponent + 127) << 23);
}

LANE_INLINE vfloat vfloat_exp(vfloat x) {
    vfloat bounded = vfloat_clamp(x, -110, 90);
    vfloat doublings = vfloat_floor(bounded * 1.44269504f + 0.5f);
    vfloat rest = (bounded - doublings * LN2_HIGH) - doublings * LN2_LOW;
    vfloat sum = vfloat_all(1);
#pragma GCC unroll 7
    for (int n = 7; n >= 1; n--) {
        sum = 1 + sum * (rest * (1.0f / (float)n));
    }
    vint whole = vint_from_floats(doublings);
    return vfloat_select(vfloat_is_nan(x), x,
                         sum * power_of_two(whole >> 1) * power_of_two(whole - (whole >> 1)));
}

/* With m in [sqrt(1/2), sqrt(2)), ln m = 2 artanh((m - 1) / (m + 1)). */
LANE_INLINE vfloat vfloat_log(vfloat x) {
    const int32_t root_of_half = 0x3f3504f3;
    vint tiny = x < FLT_MIN;
    vint bits = (vint)vfloat_abs(vfloat_select(tiny, x * 0x1p24f, x)) - root_of_half;
    vfloat m = (vfloat)((bits & 0x7fffff) + root_of_half);
    vfloat doublings = vfloat_from_ints((bits >> 23) - (tiny & 24));
    vfloat s = (m - 1) / (m + 1);
    vfloat sum = {0};
#pragma GCC unroll 5
    for (int n = 9; n >= 1; n -= 2) {
        sum = 2.0f / (float)n + sum * (s * s);
    }
    vfloat result = doublings * LN2_HIGH + (doublings * LN2_LOW + s * sum);
    result = vfloat_select(x == 0, vfloat_all(-INFINITY), vfloat_select(x < INFINITY, result, x));
    return vfloat_select(x < 0, vfloat_all(NAN), result);
}

/* The sine of x radians plus so many quarter turns. Past 10,000 its error grows with x. */
LANE_INLINE vfloat vfloat_sine(vfloat x, int32_t quarters) {
    vfloat turned = vfloat_floor(vfloat_clamp(x * (1 / HALF_PI), -0x1p30f, 0x1p30f) + 0.5f);
    vfloat rest = vfloat_clamp(
        ((x - turned * HALF_PI_HIGH) - turned * HALF_PI_MIDDLE) - turned * HALF_PI_LOW, -1, 1);
    vfloat sine = vfloat_all(1);
    vfloat cosine = sine;
#pragma GCC unroll 4
    for (int n = 8; n >= 2; n -= 2) {
        sine = 1 - sine * (rest * rest * (1.0f / (float)(n * (n + 1))));
        cosine = 1 - cosine * (rest * rest * (1.0f / (float)(n * (n - 1))));
    }
    vint quadrant = vint_from_floats(turned) + quarters;
    vfloat size = vfloat_select((quadrant & 1) != 0, cosine, sine * rest);
    return vfloat_select((quadrant & 2) != 0, -size, size) + x * 0;
}

/* The angle is folded into the first octant, and then halved. */
LANE_INLINE vfloat vfloat_atan2(vfloat y, vfloat x) {
    vint steep = vfloat_abs(y) > vfloat_abs(x);
    vfloat slope = vfloat_abs(vfloat_select(steep, x, y) / vfloat_select(steep, y, x));
    slope = vfloat_where((x != 0) | (y != 0), slope);
    vfloat t = slope / (1 + vfloat_sqrt(1 + slope * slope));
    vfloat sum = {0};
#pragma GCC unroll 8
    for (int n = 15; n >= 1; n -= 2) {
        sum = 2.0f / (float)n - sum * (t * t);
    }
    vfloat angle = vfloat_select(steep, HALF_PI - t * sum, t * sum);
    angle = vfloat_select(x < 0, 2 * HALF_PI - angle, angle);
    return vfloat_select(y < 0, -angle, angle);
}

#endif
