/* One vector or quaternion in one 4-float register, for loops that stream through arrays of points.
 * Where there is more arithmetic than a sum, four of them are transposed into the baseline's lanes.
 * Not for the files of kernels, whose lanes are wider. */
#ifndef MANE_COMMON_PACKED_H
#define MANE_COMMON_PACKED_H

#include "common/lanes.h"

_Static_assert(LANES == 4, "four packed values fill the lanes");

typedef vfloat packed;

/* The four bytes after the vector must be readable, as they are in any array or scratch memory.
 * They are masked off, since junk can be a denormal and slow all that follows. */
static inline packed packed_load(const vec3 *from) {
    vint bits;
    memcpy(&bits, (const void *)from, sizeof bits);
    return (packed)(bits & (vint){-1, -1, -1, 0});
}

static inline packed packed_vec3(vec3 v) {
    return (packed){v.x, v.y, v.z, 0};
}

static inline void packed_store_vec3(vec3 *to, packed value) {
    memcpy(to, &value, 2 * sizeof(float));
    to->z = value[2];
}

/* Twice as fast, but spills into the vector after `to`, which the caller must write later. */
static inline void packed_store_spilling(vec3 *to, packed value) {
    memcpy((void *)to, &value, sizeof value);
}

static inline packed packed_cross(packed a, packed b) {
    packed turned = a * __builtin_shufflevector(b, b, 1, 2, 0, 3) -
                    b * __builtin_shufflevector(a, a, 1, 2, 0, 3);
    return __builtin_shufflevector(turned, turned, 1, 2, 0, 3);
}

LANE_INLINE vquat packed_to_lanes(const packed rows[LANES]) {
    packed low_ab = __builtin_shufflevector(rows[0], rows[1], 0, 4, 1, 5);
    packed high_ab = __builtin_shufflevector(rows[0], rows[1], 2, 6, 3, 7);
    packed low_cd = __builtin_shufflevector(rows[2], rows[3], 0, 4, 1, 5);
    packed high_cd = __builtin_shufflevector(rows[2], rows[3], 2, 6, 3, 7);
    return (vquat){__builtin_shufflevector(low_ab, low_cd, 0, 1, 4, 5),
                   __builtin_shufflevector(low_ab, low_cd, 2, 3, 6, 7),
                   __builtin_shufflevector(high_ab, high_cd, 0, 1, 4, 5),
                   __builtin_shufflevector(high_ab, high_cd, 2, 3, 6, 7)};
}

LANE_INLINE void lanes_to_packed(vquat lanes, packed rows[LANES]) {
    vquat turned = packed_to_lanes((packed[]){lanes.x, lanes.y, lanes.z, lanes.w});
    rows[0] = turned.x;
    rows[1] = turned.y;
    rows[2] = turned.z;
    rows[3] = turned.w;
}

/* Four quaternions from `from` on, in an array that has `count` left. The rest are the identity. */
LANE_INLINE vquat load_quats(const quat *from, size_t count) {
    packed rows[LANES];
    memcpy(rows, from, sizeof rows);
    vint exists = (vint){0, 1, 2, 3} < (int32_t)(count < LANES ? count : LANES);
    return vquat_select(exists, packed_to_lanes(rows), vquat_all(QUAT_IDENTITY));
}

LANE_INLINE void vectors_to_packed(vvec3 lanes, packed rows[LANES]) {
    lanes_to_packed((vquat){lanes.x, lanes.y, lanes.z, lanes.z}, rows);
}

/* Where a unit quaternion turns the x axis. */
LANE_INLINE vvec3 x_axis_of(vquat q) {
    return (vvec3){1 - 2 * (q.y * q.y + q.z * q.z), 2 * (q.x * q.y + q.z * q.w),
                   2 * (q.x * q.z - q.y * q.w)};
}

/* Precedes a loop over the lanes, so that its arrays stay in registers. */
#define EACH_LANE _Pragma("GCC unroll 4")

/* Takes v to x * v.x + y * v.y + z * v.z + origin. */
typedef struct affine {
    packed x, y, z, origin;
} affine;

static inline packed affine_apply(const affine *map, packed v) {
    return (map->x * v[0] + map->y * v[1]) + (map->z * v[2] + map->origin);
}

/* Maps `count` points, each measured from `pivot`. */
static inline void affine_apply_all(const affine *map, packed pivot, const vec3 *in, vec3 *out,
                                    size_t count) {
    const affine copy = *map;
    for (size_t i = 0; i + 1 < count; i++) {
        packed_store_spilling(&out[i], affine_apply(&copy, packed_load(&in[i]) - pivot));
    }
    if (count > 0) {
        packed_store_vec3(&out[count - 1],
                          affine_apply(&copy, packed_load(&in[count - 1]) - pivot));
    }
}

/* Leaves out the origin, for directions. */
static inline packed affine_turn(const affine *map, packed v) {
    return map->x * v[0] + map->y * v[1] + map->z * v[2];
}

#endif
