/* Branch-free stream compaction: appends the lanes that pass a test to arrays. A filter calls
 * choose_lanes() once, and then appends each of its fields at the same index. */
#ifndef MANE_SIMD_LANES_COMPRESS_H
#define MANE_SIMD_LANES_COMPRESS_H

#include "simd/lanes_transpose.h"

typedef struct chosen_lanes {
    uint32_t bits;
    size_t count;
#if LANES == 8
    __m256i order;
#endif
} chosen_lanes;

#if LANES == 8
/* For each lane mask, the numbers of its set lanes in successive hexadecimal digits. */
#define LANE_DIGIT(m, k) (((m) >> (k)&1u) * (k) << 4 * __builtin_popcount((m) & ((1u << (k)) - 1)))
#define LANE_DIGITS(m)                                                                             \
    (LANE_DIGIT(m, 1) | LANE_DIGIT(m, 2) | LANE_DIGIT(m, 3) | LANE_DIGIT(m, 4) |                   \
     LANE_DIGIT(m, 5) | LANE_DIGIT(m, 6) | LANE_DIGIT(m, 7))
#define LANE_DIGITS_4(m)                                                                           \
    LANE_DIGITS(m), LANE_DIGITS((m) + 1), LANE_DIGITS((m) + 2), LANE_DIGITS((m) + 3)
#define LANE_DIGITS_16(m)                                                                          \
    LANE_DIGITS_4(m), LANE_DIGITS_4((m) + 4), LANE_DIGITS_4((m) + 8), LANE_DIGITS_4((m) + 12)
#define LANE_DIGITS_64(m)                                                                          \
    LANE_DIGITS_16(m), LANE_DIGITS_16((m) + 16), LANE_DIGITS_16((m) + 32), LANE_DIGITS_16((m) + 48)
static const uint32_t LANE_ORDERS[256] = {LANE_DIGITS_64(0u), LANE_DIGITS_64(64u),
                                          LANE_DIGITS_64(128u), LANE_DIGITS_64(192u)};
#endif

/* The bits of the first `count` lanes, or of all. */
LANE_INLINE uint32_t first_lanes(size_t count) {
    return (1u << (count < LANES ? count : LANES)) - 1;
}

/* Bit k chooses lane k. */
LANE_INLINE chosen_lanes choose_lanes(uint32_t bits) {
    chosen_lanes chosen = {.bits = bits, .count = (size_t)__builtin_popcount(bits)};
#if LANES == 8
    chosen.order = _mm256_srlv_epi32(_mm256_set1_epi32((int32_t)LANE_ORDERS[bits]),
                                     _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28));
#endif
    return chosen;
}

#if LANES > 4
/* The chosen lanes come first, and junk after them. */
LANE_INLINE vfloat compress_floats(vfloat values, chosen_lanes chosen) {
#if LANES == 16
    return _mm512_maskz_compress_ps((__mmask16)chosen.bits, values);
#else
    return _mm256_permutevar8x32_ps(values, chosen.order);
#endif
}
#endif

/* These may write junk as far as a whole vector's items from `to`. */
LANE_INLINE void append_floats(void *to, vfloat values, chosen_lanes chosen) {
#if LANES > 4
    vfloat_store(to, compress_floats(values, chosen));
#else
    char *next = to;
    for (size_t lane = 0; lane < LANES; lane++) {
        memcpy(next, (const char *)&values + lane * sizeof(float), sizeof(float));
        next += (chosen.bits >> lane & 1) * sizeof(float);
    }
#endif
}

/* Items of four floats each. */
LANE_INLINE void append_quads(void *to, vquat values, chosen_lanes chosen) {
#if LANES > 4
    lanes_to_quads((vquat){compress_floats(values.x, chosen), compress_floats(values.y, chosen),
                           compress_floats(values.z, chosen), compress_floats(values.w, chosen)},
                   to);
#else
    quad items[LANES];
    lanes_to_quads(values, items);
    for (size_t lane = 0, next = 0; lane < LANES; lane++) {
        quad_store((char *)to + next * sizeof(quad), items[lane]);
        next += chosen.bits >> lane & 1;
    }
#endif
}

LANE_INLINE void append_ints(int32_t *to, vint values, chosen_lanes chosen) {
    append_floats(to, (vfloat)values, chosen);
}

#endif
