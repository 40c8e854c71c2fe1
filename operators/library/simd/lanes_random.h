/* math/random.h and math/noise.h in lanes, with the same bits. */
#ifndef MANE_SIMD_LANES_RANDOM_H
#define MANE_SIMD_LANES_RANDOM_H

#include "math/noise.h"
#include "math/random.h"
#include "simd/lanes.h"

typedef uint64_t vhalf __attribute__((vector_size(LANES * sizeof(uint32_t))));

/* 64 bits for each lane: those of the even lanes, and of the odd ones. */
typedef struct vbits {
    vhalf even, odd;
} vbits;

LANE_INLINE vbits vbits_from_unsigned(vint value) {
    return (vbits){(vhalf)value & UINT32_MAX, (vhalf)value >> 32};
}

LANE_INLINE vbits vbits_from_signed(vint value) {
    vbits bits = vbits_from_unsigned(value ^ INT32_MIN);
    return (vbits){bits.even - (1u << 31), bits.odd - (1u << 31)};
}

/* The 32 bits from this one up. */
LANE_INLINE vint vbits_from(vbits bits, int lowest) {
    return (vint)((bits.even >> lowest & UINT32_MAX) | bits.odd >> lowest << 32);
}

LANE_INLINE vbits vbits_add(vbits a, vbits b) {
    return (vbits){a.even + b.even, a.odd + b.odd};
}

LANE_INLINE vbits vbits_affine(vbits bits, uint64_t factor, uint64_t term) {
    return (vbits){bits.even * factor + term, bits.odd * factor + term};
}

LANE_INLINE vhalf mix_half(vhalf bits) {
    bits = (bits ^ (bits >> 30)) * RANDOM_FIRST_FACTOR;
    bits = (bits ^ (bits >> 27)) * RANDOM_SECOND_FACTOR;
    return bits ^ (bits >> 31);
}

LANE_INLINE vbits vbits_mix(vbits bits) {
    return (vbits){mix_half(bits.even), mix_half(bits.odd)};
}

LANE_INLINE vbits random_bits_lanes(int32_t seed, vint ids, uint32_t stream) {
    return vbits_mix(
        vbits_affine(vbits_from_unsigned(ids), RANDOM_STEP, random_sequence(seed, stream)));
}

LANE_INLINE vfloat random_units(int32_t seed, vint ids, uint32_t stream) {
    return vfloat_from_ints(vbits_from(random_bits_lanes(seed, ids, stream), 40)) * 0x1p-24f;
}

/* ---- Noise ----------------------------------------------------------------------------------- */

/* What noise_vectors() takes for these seeds. */
LANE_INLINE vbits noise_starts(vint seeds) {
    return vbits_mix(vbits_affine(vbits_from_unsigned(seeds), 1, 1));
}

typedef struct lattice_spans {
    vbits hash[2];
    vfloat offset[2], weight[2];
} lattice_spans;

LANE_INLINE lattice_spans spans_at(vfloat coordinate, int axis) {
    vfloat bounded = vfloat_clamp(coordinate + NOISE_SHIFTS[axis], -2e9f, 2e9f);
    vint cell = vint_from_floats(bounded);
    cell += bounded < vfloat_from_ints(cell);
    vfloat t = bounded - vfloat_from_ints(cell);
    vfloat fade = t * t * t * (t * (6 * t - 15) + 10);
    vbits hash = vbits_affine(vbits_from_signed(cell), NOISE_FACTORS[axis], 0);
    return (lattice_spans){
        {hash, vbits_affine(hash, 1, NOISE_FACTORS[axis])}, {t, t - 1}, {1 - fade, fade}};
}

LANE_INLINE vfloat gradient_lanes(vint bits, int axis) {
    vint levels = bits >> (axis * NOISE_GRADIENT_BITS) & NOISE_GRADIENT_MASK;
    return vfloat_from_ints(levels + levels - NOISE_GRADIENT_MASK);
}

LANE_INLINE vfloat slope_to(vbits hash, int component, vvec3 offset) {
    vint bits = vbits_from(hash, 3 * component * NOISE_GRADIENT_BITS);
    return gradient_lanes(bits, 0) * offset.x + gradient_lanes(bits, 1) * offset.y +
           gradient_lanes(bits, 2) * offset.z;
}

LANE_INLINE vvec3 noise_vectors(vbits starts, vvec3 position) {
    lattice_spans x = spans_at(position.x, 0);
    lattice_spans y = spans_at(position.y, 1);
    lattice_spans z = spans_at(position.z, 2);
    vvec3 sum = {0};
#pragma GCC unroll 8
    for (int corner = 0; corner < 8; corner++) {
        int i = corner & 1;
        int j = corner >> 1 & 1;
        int k = corner >> 2;
        vbits hash =
            vbits_mix(vbits_add(vbits_add(starts, x.hash[i]), vbits_add(y.hash[j], z.hash[k])));
        vvec3 offset = {x.offset[i], y.offset[j], z.offset[k]};
        vvec3 slopes = {slope_to(hash, 0, offset), slope_to(hash, 1, offset),
                        slope_to(hash, 2, offset)};
        sum = vvec3_add_scaled(sum, slopes, x.weight[i] * y.weight[j] * z.weight[k]);
    }
    sum = vvec3_scale(sum, vfloat_all(NOISE_GAIN / NOISE_GRADIENT_MASK));
    return (vvec3){vfloat_clamp(sum.x, -1, 1), vfloat_clamp(sum.y, -1, 1),
                   vfloat_clamp(sum.z, -1, 1)};
}

#endif
