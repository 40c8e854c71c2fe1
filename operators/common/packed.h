/* One vector or quaternion in one 4-float register, for loops that stream through arrays of points
 * and have too little arithmetic to repay transposing them into lanes (common/lanes.h). */
#ifndef MANE_COMMON_PACKED_H
#define MANE_COMMON_PACKED_H

#include "common/vec.h"

#include <stdint.h>
#include <string.h>

typedef float packed __attribute__((vector_size(4 * sizeof(float))));
typedef int32_t packed_bits __attribute__((vector_size(sizeof(packed))));

/* The four bytes after the vector must be readable, as they are in any array or scratch memory.
 * They are masked off, since junk can be a denormal and slow all that follows. */
static inline packed packed_load(const vec3 *from) {
    packed_bits bits;
    memcpy(&bits, (const void *)from, sizeof bits);
    return (packed)(bits & (packed_bits){-1, -1, -1, 0});
}

static inline packed packed_vec3(vec3 v) {
    return (packed){v.x, v.y, v.z, 0};
}

static inline void packed_store_vec3(vec3 *to, packed value) {
    memcpy(to, &value, 2 * sizeof(float));
    to->z = value[2];
}

static inline packed packed_cross(packed a, packed b) {
    packed turned = a * __builtin_shufflevector(b, b, 1, 2, 0, 3) -
                    b * __builtin_shufflevector(a, a, 1, 2, 0, 3);
    return __builtin_shufflevector(turned, turned, 1, 2, 0, 3);
}

/* The sum of all four floats, in each of them. */
static inline packed packed_sum(packed value) {
    packed pairs = value + __builtin_shufflevector(value, value, 1, 0, 3, 2);
    return pairs + __builtin_shufflevector(pairs, pairs, 2, 3, 0, 1);
}

/* Turns by a quaternion of any length but 0. */
static inline packed packed_rotate(packed q, packed v) {
    packed t = packed_cross(q, v);
    return v + (t * q[3] + packed_cross(q, t)) * (2 / packed_sum(q * q));
}

/* Takes v to x * v.x + y * v.y + z * v.z + origin. */
typedef struct affine {
    packed x, y, z, origin;
} affine;

static inline packed affine_apply(const affine *map, packed v) {
    return (map->x * v[0] + map->y * v[1]) + (map->z * v[2] + map->origin);
}

#endif
