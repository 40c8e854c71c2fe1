/* Four floats in a register: a colour, a point on the screen, or one number for each light. */
#ifndef MANE_PREVIEW_FLOAT4_H
#define MANE_PREVIEW_FLOAT4_H

#include "common/vec.h"

#include <stdint.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

typedef float float4 __attribute__((vector_size(16)));
typedef int32_t int4 __attribute__((vector_size(16)));

static inline float4 float4_all(float value) {
    return (float4){value, value, value, value};
}

static inline float4 float4_load(const float *unaligned) {
    float4 loaded;
    memcpy(&loaded, unaligned, sizeof loaded);
    return loaded;
}

/* 1 where a < b, else 0. */
static inline float4 float4_less(float4 a, float4 b) {
    return (float4)((a < b) & (int4)float4_all(1));
}

/* Like max_float() and min_float(), these give b for a NaN. */
static inline float4 float4_max(float4 a, float4 b) {
#ifdef __SSE2__
    return _mm_max_ps(a, b);
#else
    return (float4)(((a > b) & (int4)a) | (~(a > b) & (int4)b));
#endif
}

static inline float4 float4_min(float4 a, float4 b) {
#ifdef __SSE2__
    return _mm_min_ps(a, b);
#else
    return (float4)(((a < b) & (int4)a) | (~(a < b) & (int4)b));
#endif
}

static inline float4 float4_clamp(float4 value, float low, float high) {
    return float4_min(float4_max(value, float4_all(low)), float4_all(high));
}

/* Of the positive part. */
static inline float4 float4_sqrt(float4 value) {
    value = float4_max(value, float4_all(0));
#ifdef __SSE2__
    return _mm_sqrt_ps(value);
#else
    return (float4){sqrtf(value[0]), sqrtf(value[1]), sqrtf(value[2]), sqrtf(value[3])};
#endif
}

static inline float4 float4_lerp(float4 a, float4 b, float t) {
    return a + (b - a) * t;
}

static inline float float4_sum(float4 value) {
    return (value[0] + value[2]) + (value[1] + value[3]);
}

/* The sum of each argument's four numbers. */
static inline float4 float4_sums(float4 a, float4 b, float4 c, float4 d) {
    float4 ab =
        __builtin_shufflevector(a, b, 0, 4, 1, 5) + __builtin_shufflevector(a, b, 2, 6, 3, 7);
    float4 cd =
        __builtin_shufflevector(c, d, 0, 4, 1, 5) + __builtin_shufflevector(c, d, 2, 6, 3, 7);
    return __builtin_shufflevector(ab, cd, 0, 1, 4, 5) +
           __builtin_shufflevector(ab, cd, 2, 3, 6, 7);
}

/* exp(-x) for x >= 0, within 0.02. It stays clear of denormal numbers, which are slow. */
static inline float4 float4_decay(float4 x) {
    float4 root = float4_max(1 - x * (1.0f / 16), float4_all(0.25f));
    root *= root;
    root *= root;
    root *= root;
    return root * root;
}

/* Rounds down into [low, high], for low >= 0. Safe for any number, and for a NaN. */
static inline int clamp_to_int(float value, int low, int high) {
    return (int)clamp_float(value, (float)low, (float)high);
}

#endif
