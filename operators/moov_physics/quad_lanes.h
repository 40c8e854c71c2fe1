/* Moves points between quads and lanes, by transposing four at a time. */
#ifndef MOOV_QUAD_LANES_H
#define MOOV_QUAD_LANES_H

#include "common/lanes.h"
#include "quad.h"

/* SHUFFLE applies one pattern to every group of four lanes; in it, 4 to 7 pick from b. */
#define PICK(index, group) ((index) % 4 + (index) / 4 * LANES + 4 * (group))
#define GROUP(group, i, j, k, l) PICK(i, group), PICK(j, group), PICK(k, group), PICK(l, group)
#if LANES == 4
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, GROUP(0, __VA_ARGS__))
#elif LANES == 8
#define SHUFFLE(a, b, ...)                                                                         \
    __builtin_shufflevector(a, b, GROUP(0, __VA_ARGS__), GROUP(1, __VA_ARGS__))
#else
#define SHUFFLE(a, b, ...)                                                                         \
    __builtin_shufflevector(a, b, GROUP(0, __VA_ARGS__), GROUP(1, __VA_ARGS__),                    \
                            GROUP(2, __VA_ARGS__), GROUP(3, __VA_ARGS__))
#endif

LANE_INLINE vquat transpose_groups(vquat m) {
    vfloat low_xy = SHUFFLE(m.x, m.y, 0, 4, 1, 5);
    vfloat high_xy = SHUFFLE(m.x, m.y, 2, 6, 3, 7);
    vfloat low_zw = SHUFFLE(m.z, m.w, 0, 4, 1, 5);
    vfloat high_zw = SHUFFLE(m.z, m.w, 2, 6, 3, 7);
    return (vquat){SHUFFLE(low_xy, low_zw, 0, 1, 4, 5), SHUFFLE(low_xy, low_zw, 2, 3, 6, 7),
                   SHUFFLE(high_xy, high_zw, 0, 1, 4, 5), SHUFFLE(high_xy, high_zw, 2, 3, 6, 7)};
}

/* The quads of one lane in each group, side by side. */
LANE_INLINE vfloat join_quads(const quad *quads, const int32_t *index) {
#if LANES == 4
    return quads[index[0]];
#elif LANES == 8
    return _mm256_set_m128(quads[index[4]], quads[index[0]]);
#else
    return _mm512_insertf32x8(
        _mm512_castps256_ps512(_mm256_set_m128(quads[index[4]], quads[index[0]])),
        _mm256_set_m128(quads[index[12]], quads[index[8]]), 1);
#endif
}

/* Lane k gets quads[index[k]]. */
LANE_INLINE vquat gather_quads(const quad *quads, const int32_t *index) {
    return transpose_groups((vquat){join_quads(quads, index), join_quads(quads, index + 1),
                                    join_quads(quads, index + 2), join_quads(quads, index + 3)});
}

LANE_INLINE vvec3 load_quads(const quad *quads) {
    static const int32_t in_order[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return vquat_vector(gather_quads(quads, in_order));
}

LANE_INLINE void store_quads(quad *quads, vvec3 v, vfloat weight) {
    vquat rows = transpose_groups((vquat){v.x, v.y, v.z, weight});
    for (size_t lane = 0; lane < LANES; lane += 4) {
        memcpy(&quads[lane], (float *)&rows.x + lane, sizeof(quad));
        memcpy(&quads[lane + 1], (float *)&rows.y + lane, sizeof(quad));
        memcpy(&quads[lane + 2], (float *)&rows.z + lane, sizeof(quad));
        memcpy(&quads[lane + 3], (float *)&rows.w + lane, sizeof(quad));
    }
}

#endif
