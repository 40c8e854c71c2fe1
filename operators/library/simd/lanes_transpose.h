/* Converts between quads in memory (four consecutive floats: array of structures) and lanes
 * (structure of arrays). Whole loads and a transpose are several times faster than gathering each
 * float. */
#ifndef MANE_SIMD_LANES_TRANSPOSE_H
#define MANE_SIMD_LANES_TRANSPOSE_H

#include "math/quad.h"
#include "simd/lanes.h"

#define QUADS_PER_VECTOR (LANES / 4)

/* Unrolls the loop over lanes that follows, so that its arrays stay in registers. */
#define EACH_LANE _Pragma("GCC unroll 16")

/* Turns a quad for each lane, placed as quad_of_lane() says, into four vectors, and back. */
LANE_INLINE vquat transpose_quads(vquat rows) {
#ifdef X86_LANES
    vfloat low_xy = X86_LANES(unpacklo)(rows.x, rows.y);
    vfloat high_xy = X86_LANES(unpackhi)(rows.x, rows.y);
    vfloat low_zw = X86_LANES(unpacklo)(rows.z, rows.w);
    vfloat high_zw = X86_LANES(unpackhi)(rows.z, rows.w);
    return (vquat){
        X86_LANES(shuffle)(low_xy, low_zw, 0x44), X86_LANES(shuffle)(low_xy, low_zw, 0xee),
        X86_LANES(shuffle)(high_xy, high_zw, 0x44), X86_LANES(shuffle)(high_xy, high_zw, 0xee)};
#else
    return (vquat){{rows.x[0], rows.y[0], rows.z[0], rows.w[0]},
                   {rows.x[1], rows.y[1], rows.z[1], rows.w[1]},
                   {rows.x[2], rows.y[2], rows.z[2], rows.w[2]},
                   {rows.x[3], rows.y[3], rows.z[3], rows.w[3]}};
#endif
}

/* In this order no float has to cross between the 128-bit blocks of a vector, which is slow. */
LANE_INLINE void *quad_of_lane(vquat *rows, size_t lane) {
    return (char *)rows + (lane % 4 * QUADS_PER_VECTOR + lane / 4) * sizeof(quad);
}

/* Block b belongs at `base + at[4 * b]`. */
LANE_INLINE vfloat load_blocks(const float *base, const size_t *at) {
    quad first = quad_load(base + at[0]);
#if LANES == 16
    __m512 blocks = _mm512_insertf32x4(_mm512_castps128_ps512(first), quad_load(base + at[4]), 1);
    blocks = _mm512_insertf32x4(blocks, quad_load(base + at[8]), 2);
    return _mm512_insertf32x4(blocks, quad_load(base + at[12]), 3);
#elif LANES == 8
    return _mm256_insertf128_ps(_mm256_castps128_ps256(first), quad_load(base + at[4]), 1);
#else
    return first;
#endif
}

LANE_INLINE void store_blocks(float *base, const size_t *at, vfloat blocks) {
#if LANES == 16
    quad_store(base + at[0], _mm512_castps512_ps128(blocks));
    quad_store(base + at[4], _mm512_extractf32x4_ps(blocks, 1));
    quad_store(base + at[8], _mm512_extractf32x4_ps(blocks, 2));
    quad_store(base + at[12], _mm512_extractf32x4_ps(blocks, 3));
#elif LANES == 8
    quad_store(base + at[0], _mm256_castps256_ps128(blocks));
    quad_store(base + at[4], _mm256_extractf128_ps(blocks, 1));
#else
    quad_store(base + at[0], blocks);
#endif
}

/* Fills four vectors from the quads at `base + at[lane]`. */
LANE_INLINE void gather_quads(const float *base, const size_t *at, vfloat *to) {
    vquat values = transpose_quads((vquat){load_blocks(base, at), load_blocks(base, at + 1),
                                           load_blocks(base, at + 2), load_blocks(base, at + 3)});
    to[0] = values.x;
    to[1] = values.y;
    to[2] = values.z;
    to[3] = values.w;
}

LANE_INLINE void scatter_quads(float *base, const size_t *at, const vfloat *from) {
    vquat rows = transpose_quads((vquat){from[0], from[1], from[2], from[3]});
    store_blocks(base, at, rows.x);
    store_blocks(base, at + 1, rows.y);
    store_blocks(base, at + 2, rows.z);
    store_blocks(base, at + 3, rows.w);
}

/* ---- Arrays with a quad for each lane -------------------------------------------------------- */

/* Lane k gets the quad that lies k * `spacing` floats on. None needs alignment. */
LANE_INLINE vquat load_spaced(const void *first, size_t spacing) {
    size_t at[LANES];
    EACH_LANE
    for (size_t lane = 0; lane < LANES; lane++) {
        at[lane] = lane * spacing;
    }
    vfloat parts[4];
    gather_quads(first, at, parts);
    return (vquat){parts[0], parts[1], parts[2], parts[3]};
}

LANE_INLINE vquat quads_to_lanes(const void *quads) {
    return load_spaced(quads, 4);
}

LANE_INLINE void lanes_to_quads(vquat lanes, void *quads) {
    size_t at[LANES];
    EACH_LANE
    for (size_t lane = 0; lane < LANES; lane++) {
        at[lane] = 4 * lane;
    }
    scatter_quads(quads, at, (const vfloat[]){lanes.x, lanes.y, lanes.z, lanes.w});
}

/* The fourth floats repeat the third. */
LANE_INLINE void vectors_to_quads(vvec3 lanes, quad quads[LANES]) {
    lanes_to_quads((vquat){lanes.x, lanes.y, lanes.z, lanes.z}, quads);
}

/* The next quaternions of an array that has `left`. Lanes beyond its end get the identity. */
LANE_INLINE vquat load_quats(const quat *from, size_t left) {
    quat padded[LANES];
    for (size_t lane = 0; left < LANES && lane < LANES; lane++) {
        padded[lane] = lane < left ? from[lane] : QUAT_IDENTITY;
    }
    return quads_to_lanes(left < LANES ? padded : from);
}

/* The same for vectors, in an array or scratch memory. Lanes beyond its end get zero. */
LANE_INLINE vvec3 load_vec3s(const vec3 *from, size_t left) {
    vec3 padded[LANES + 1];
    if (left < LANES) {
        memset(padded, 0, sizeof padded);
        from = memcpy(padded, from, left * sizeof *from);
    }
    return vquat_vector(load_spaced(from, 3));
}

/* The same for numbers. */
LANE_INLINE vfloat load_floats(const float *from, size_t left) {
    if (left >= LANES) {
        return vfloat_load(from);
    }
    float padded[LANES] = {0};
    return vfloat_load(memcpy(padded, from, left * sizeof *from));
}

LANE_INLINE void store_quats(quat *to, size_t left, vquat lanes) {
    quat padded[LANES];
    lanes_to_quads(lanes, left < LANES ? padded : to);
    if (left < LANES) {
        memcpy(to, padded, left * sizeof *to);
    }
}

/* Call it in rising order: it may overwrite the next vector, but none beyond the `left`. */
LANE_INLINE void store_vec3s(vec3 *to, size_t left, vvec3 lanes) {
    quad all[LANES];
    vectors_to_quads(lanes, all);
    vec3 padded[LANES + 1];
    vec3 *target = left > LANES ? to : padded;
    EACH_LANE
    for (size_t lane = 0; lane < LANES; lane++) {
        quad_store(&target[lane], all[lane]);
    }
    if (left <= LANES) {
        memcpy(to, padded, left * sizeof *to);
    }
}

#endif
