/* Moves four consecutive floats for each lane between memory and vectors. Whole loads and a
 * transpose are several times faster than gathering each float. */
#ifndef MANE_COMMON_LANES_TRANSPOSE_H
#define MANE_COMMON_LANES_TRANSPOSE_H

#include "common/lanes.h"

#ifdef X86_LANES

/* Within each 128-bit block. */
LANE_INLINE vquat transpose_blocks(vquat rows) {
    vfloat low_xy = X86_LANES(unpacklo)(rows.x, rows.y);
    vfloat high_xy = X86_LANES(unpackhi)(rows.x, rows.y);
    vfloat low_zw = X86_LANES(unpacklo)(rows.z, rows.w);
    vfloat high_zw = X86_LANES(unpackhi)(rows.z, rows.w);
    return (vquat){
        X86_LANES(shuffle)(low_xy, low_zw, 0x44), X86_LANES(shuffle)(low_xy, low_zw, 0xee),
        X86_LANES(shuffle)(high_xy, high_zw, 0x44), X86_LANES(shuffle)(high_xy, high_zw, 0xee)};
}

/* Block b belongs at `base + at[4 * b]`. */
LANE_INLINE vfloat load_blocks(const float *base, const uint32_t *at) {
    __m128 first = _mm_loadu_ps(base + at[0]);
#if LANES == 16
    __m512 blocks = _mm512_castps128_ps512(first);
    blocks = _mm512_insertf32x4(blocks, _mm_loadu_ps(base + at[4]), 1);
    blocks = _mm512_insertf32x4(blocks, _mm_loadu_ps(base + at[8]), 2);
    return _mm512_insertf32x4(blocks, _mm_loadu_ps(base + at[12]), 3);
#elif LANES == 8
    return _mm256_insertf128_ps(_mm256_castps128_ps256(first), _mm_loadu_ps(base + at[4]), 1);
#else
    return first;
#endif
}

LANE_INLINE void store_blocks(float *base, const uint32_t *at, vfloat blocks) {
#if LANES == 16
    _mm_storeu_ps(base + at[0], _mm512_castps512_ps128(blocks));
    _mm_storeu_ps(base + at[4], _mm512_extractf32x4_ps(blocks, 1));
    _mm_storeu_ps(base + at[8], _mm512_extractf32x4_ps(blocks, 2));
    _mm_storeu_ps(base + at[12], _mm512_extractf32x4_ps(blocks, 3));
#elif LANES == 8
    _mm_storeu_ps(base + at[0], _mm256_castps256_ps128(blocks));
    _mm_storeu_ps(base + at[4], _mm256_extractf128_ps(blocks, 1));
#else
    _mm_storeu_ps(base + at[0], blocks);
#endif
}

#endif

/* Where each lane's floats begin, counted in floats. */
typedef union lane_offsets {
    vint all;
    uint32_t of[LANES];
} lane_offsets;

LANE_INLINE vquat gather_four(const float *base, const lane_offsets *at) {
#ifdef X86_LANES
    return transpose_blocks((vquat){load_blocks(base, at->of), load_blocks(base, at->of + 1),
                                    load_blocks(base, at->of + 2), load_blocks(base, at->of + 3)});
#else
    vquat values = {0};
    for (size_t lane = 0; lane < LANES; lane++) {
        const float *from = base + at->of[lane];
        vquat_set_lane(&values, lane, (quat){from[0], from[1], from[2], from[3]});
    }
    return values;
#endif
}

LANE_INLINE void scatter_four(float *base, const lane_offsets *at, vquat values) {
#ifdef X86_LANES
    vquat rows = transpose_blocks(values);
    store_blocks(base, at->of, rows.x);
    store_blocks(base, at->of + 1, rows.y);
    store_blocks(base, at->of + 2, rows.z);
    store_blocks(base, at->of + 3, rows.w);
#else
    for (size_t lane = 0; lane < LANES; lane++) {
        quat value = vquat_lane(&values, lane);
        memcpy(base + at->of[lane], &value, sizeof value);
    }
#endif
}

#endif
