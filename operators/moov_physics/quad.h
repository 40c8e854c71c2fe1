/* Three coordinates and a weight in one narrow vector, for work that goes point by point. */
#ifndef MOOV_QUAD_H
#define MOOV_QUAD_H

#include "common/lanes_transpose.h"

static inline vec3 quad_vector(quad q) {
    return (vec3){q[0], q[1], q[2]};
}

static inline quad quad_without_weight(quad q) {
    return __builtin_shufflevector(q, (quad){0}, 0, 1, 2, 4);
}

/* Ignores the weights. */
static inline float quad_dot(quad a, quad b) {
    quad product = a * b;
    return product[0] + product[1] + product[2];
}

/* Lane k gets quads[index[k]]. */
LANE_INLINE vquat pick_quads(const quad *quads, const int32_t *index) {
    size_t at[LANES];
#pragma GCC unroll 16
    for (size_t lane = 0; lane < LANES; lane++) {
        at[lane] = 4 * (size_t)index[lane];
    }
    vfloat parts[4];
    gather_quads((const float *)quads, at, parts);
    return (vquat){parts[0], parts[1], parts[2], parts[3]};
}

LANE_INLINE vvec3 load_quads(const quad *quads) {
    vquat rows;
#pragma GCC unroll 16
    for (size_t lane = 0; lane < LANES; lane++) {
        memcpy(quad_of_lane(&rows, lane), &quads[lane], sizeof(quad));
    }
    return vquat_vector(transpose_quads(rows));
}

LANE_INLINE void store_quads(quad *quads, vvec3 v, vfloat weight) {
    vquat rows = transpose_quads((vquat){v.x, v.y, v.z, weight});
#pragma GCC unroll 16
    for (size_t lane = 0; lane < LANES; lane++) {
        memcpy(&quads[lane], quad_of_lane(&rows, lane), sizeof(quad));
    }
}

#endif
