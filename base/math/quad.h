/* Four floats in one register: a vector, a quaternion, a colour, or one number for each light.
 * Unlike the lanes of lanes.h, a quad has the same width on every instruction set. To move between
 * the two, see lanes_transpose.h. */
#ifndef MANE_MATH_QUAD_H
#define MANE_MATH_QUAD_H

#include "math/vec.h"

#include <stdint.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

typedef float quad __attribute__((vector_size(4 * sizeof(float))));
typedef int32_t quad_ints __attribute__((vector_size(4 * sizeof(int32_t))));

static inline quad quad_all(float value) {
    return (quad){value, value, value, value};
}

/* Neither needs alignment. */
static inline quad quad_load(const void *from) {
    quad value;
    memcpy(&value, from, sizeof value);
    return value;
}

static inline void quad_store(void *to, quad value) {
    memcpy(to, &value, sizeof value);
}

/* Like max_float() and min_float(), these give b for a NaN. */
static inline quad quad_max(quad a, quad b) {
#ifdef __SSE2__
    return _mm_max_ps(a, b);
#else
    return (quad)(((a > b) & (quad_ints)a) | (~(a > b) & (quad_ints)b));
#endif
}

static inline quad quad_min(quad a, quad b) {
#ifdef __SSE2__
    return _mm_min_ps(a, b);
#else
    return (quad)(((a < b) & (quad_ints)a) | (~(a < b) & (quad_ints)b));
#endif
}

static inline quad quad_clamp(quad value, float low, float high) {
    return quad_min(quad_max(value, quad_all(low)), quad_all(high));
}

static inline bool quad_any(quad_ints mask) {
#ifdef __SSE2__
    return _mm_movemask_ps((quad)mask) != 0;
#else
    return (mask[0] | mask[1] | mask[2] | mask[3]) != 0;
#endif
}

/* The square root of max(x, 0). */
static inline quad quad_sqrt(quad value) {
    value = quad_max(value, quad_all(0));
#ifdef __SSE2__
    return _mm_sqrt_ps(value);
#else
    return (quad){sqrtf(value[0]), sqrtf(value[1]), sqrtf(value[2]), sqrtf(value[3])};
#endif
}

static inline quad quad_lerp(quad a, quad b, float t) {
    return a + (b - a) * t;
}

static inline float quad_sum(quad value) {
    return (value[0] + value[2]) + (value[1] + value[3]);
}

/* The sum of each argument's four numbers. */
static inline quad quad_sums(quad a, quad b, quad c, quad d) {
    quad ab = __builtin_shufflevector(a, b, 0, 4, 1, 5) + __builtin_shufflevector(a, b, 2, 6, 3, 7);
    quad cd = __builtin_shufflevector(c, d, 0, 4, 1, 5) + __builtin_shufflevector(c, d, 2, 6, 3, 7);
    return __builtin_shufflevector(ab, cd, 0, 1, 4, 5) +
           __builtin_shufflevector(ab, cd, 2, 3, 6, 7);
}

/* ---- A vector in the first three floats ------------------------------------------------------ */

static inline quad quad_from_vec3(vec3 v) {
    return (quad){v.x, v.y, v.z, 0};
}

static inline vec3 quad_to_vec3(quad value) {
    return (vec3){value[0], value[1], value[2]};
}

/* The four bytes after the vector must be readable, as they are in any array or scratch memory.
 * They are masked off, since junk can be a denormal and slow all that follows. */
static inline quad quad_load_vec3(const vec3 *from) {
    return (quad)((quad_ints)quad_load(from) & (quad_ints){-1, -1, -1, 0});
}

static inline void quad_store_vec3(vec3 *to, quad value) {
    memcpy(to, &value, 2 * sizeof(float));
    to->z = value[2];
}

static inline quad quad_cross(quad a, quad b) {
    quad turned = a * __builtin_shufflevector(b, b, 1, 2, 0, 3) -
                  b * __builtin_shufflevector(a, a, 1, 2, 0, 3);
    return __builtin_shufflevector(turned, turned, 1, 2, 0, 3);
}

#endif
