/* Numbers, vectors and quaternions in SIMD lanes, for kernels that are written once and compiled
 * for each instruction set (KERNELS in cmake/Operators.cmake).
 *
 * A lane holds one item, such as a strand. C's operators work on `vfloat` and `vint`, also with a
 * plain number on one side, and comparisons give a `vint` mask. Every operation here is correctly
 * rounded, unfused and confined to its lane, so an item gets the same bits at any width. A kernel
 * keeps that promise by never letting one lane decide another's result: use vint_any() only to
 * skip work that would change nothing, not even the sign of a zero.
 *
 *     typedef void blend_fn(const blend_job *job);           in a header
 *     DECLARE_KERNEL(blend_fn, blend);
 *     void KERNEL(blend)(const blend_job *job) { ... }       in the kernel's file
 *     PICK_KERNEL(call, blend)(&job);                        in the operator
 *
 * Outside a kernel's file, the types here have the baseline's four lanes. */
#ifndef MANE_SIMD_LANES_H
#define MANE_SIMD_LANES_H

#include "mane/plugin.h"
#include "math/vec.h"

#include <string.h>

/* The header of all instruction sets takes longer to compile than most files do. */
#if defined(__AVX2__)
#include <immintrin.h>
#elif defined(__x86_64__)
#include <emmintrin.h>
#endif

/* ---- One kernel for each instruction set ----------------------------------------------------- */

#define KERNEL_PASTE(name, level) name##_##level
#define KERNEL_AT(name, level) KERNEL_PASTE(name, level)
#define KERNEL(name) KERNEL_AT(name, KERNEL_LEVEL)

#if defined(__x86_64__)
#define DECLARE_KERNEL(type, name) extern type name##_baseline, name##_avx2, name##_avx512
#define KERNEL_OF_WIDTH(lanes, name)                                                               \
    (*((lanes) == 16 ? &name##_avx512 : (lanes) == 8 ? &name##_avx2 : &name##_baseline))
#else
#define DECLARE_KERNEL(type, name) extern type name##_baseline
#define KERNEL_OF_WIDTH(lanes, name) (*((void)(lanes), &name##_baseline))
#endif

#define PICK_KERNEL(call, name) KERNEL_OF_WIDTH(4u << (call)->simd, name)

/* A multiple of every width: chunks of this many items split alike on all instruction sets. */
#define MAX_LANES MANE_MAX_LANES

#if defined(KERNEL_LEVEL) && defined(__AVX512F__)
#define LANES 16
#define X86_LANES(operation) _mm512_##operation##_ps
#elif defined(KERNEL_LEVEL) && defined(__AVX2__)
#define LANES 8
#define X86_LANES(operation) _mm256_##operation##_ps
#else
#define LANES 4
#if defined(__x86_64__)
#define X86_LANES(operation) _mm_##operation##_ps
#endif
#endif

/* A call would pass these wide structs through memory. */
#define LANE_INLINE static inline __attribute__((always_inline))

/* ---- Numbers and masks ----------------------------------------------------------------------- */

typedef float vfloat __attribute__((vector_size(LANES * sizeof(float))));
typedef int32_t vint __attribute__((vector_size(LANES * sizeof(int32_t))));

LANE_INLINE vfloat vfloat_all(float value) {
    return value - (vfloat){0};
}

LANE_INLINE vint vint_all(int32_t value) {
    return value - (vint){0};
}

/* Loads and stores need no alignment. */
LANE_INLINE vfloat vfloat_load(const float *from) {
    vfloat value;
    memcpy(&value, from, sizeof value);
    return value;
}

LANE_INLINE void vfloat_store(float *to, vfloat value) {
    memcpy(to, &value, sizeof value);
}

LANE_INLINE vint vint_load(const int32_t *from) {
    vint value;
    memcpy(&value, from, sizeof value);
    return value;
}

LANE_INLINE void vint_store(int32_t *to, vint value) {
    memcpy(to, &value, sizeof value);
}

/* 0, 1, 2 and so on. */
LANE_INLINE vint lane_numbers(void) {
    static const int32_t numbers[MAX_LANES] = {0, 1, 2,  3,  4,  5,  6,  7,
                                               8, 9, 10, 11, 12, 13, 14, 15};
    return vint_load(numbers);
}

LANE_INLINE vfloat vfloat_from_ints(vint value) {
    return __builtin_convertvector(value, vfloat);
}

/* Rounds towards zero. The value must fit. */
LANE_INLINE vint vint_from_floats(vfloat value) {
    return __builtin_convertvector(value, vint);
}

#define ALL_LANES ((1u << LANES) - 1)

/* Bit k is set where lane k of the mask is. */
LANE_INLINE uint32_t vint_bits(vint mask) {
#if LANES == 16
    return _mm512_movepi32_mask((__m512i)mask);
#elif defined(X86_LANES)
    return (uint32_t)X86_LANES(movemask)((vfloat)mask);
#else
    uint32_t bits = 0;
    for (int lane = 0; lane < LANES; lane++) {
        bits |= (uint32_t)(mask[lane] < 0) << lane;
    }
    return bits;
#endif
}

/* vint_bits(a > b), but quicker on AVX-512, where the compiler would take the mask through a
 * vector. */
LANE_INLINE uint32_t lanes_above(vfloat a, vfloat b) {
#if LANES == 16
    return _mm512_cmp_ps_mask(a, b, _CMP_GT_OQ);
#else
    return vint_bits(a > b);
#endif
}

LANE_INLINE bool vint_any(vint mask) {
    return vint_bits(mask) != 0;
}

LANE_INLINE vint vint_select(vint mask, vint yes, vint no) {
    return (mask & yes) | (~mask & no);
}

LANE_INLINE vfloat vfloat_select(vint mask, vfloat yes, vfloat no) {
#if LANES == 8
    return _mm256_blendv_ps(no, yes, (vfloat)mask);
#else
    return (vfloat)vint_select(mask, (vint)yes, (vint)no);
#endif
}

/* The value where the mask is set, else zero. */
LANE_INLINE vfloat vfloat_where(vint mask, vfloat value) {
    return (vfloat)(mask & (vint)value);
}

/* Both give b when either is NaN. */
LANE_INLINE vfloat vfloat_min(vfloat a, vfloat b) {
#ifdef X86_LANES
    return X86_LANES(min)(a, b);
#else
    return vfloat_select(a < b, a, b);
#endif
}

LANE_INLINE vfloat vfloat_max(vfloat a, vfloat b) {
#ifdef X86_LANES
    return X86_LANES(max)(a, b);
#else
    return vfloat_select(a > b, a, b);
#endif
}

/* NaN gives `low`. */
LANE_INLINE vfloat vfloat_clamp(vfloat value, float low, float high) {
    return vfloat_min(vfloat_max(value, vfloat_all(low)), vfloat_all(high));
}

LANE_INLINE vfloat vfloat_abs(vfloat value) {
    return (vfloat)((vint)value & INT32_MAX);
}

/* The value, negated where `sign` has its sign bit set. */
LANE_INLINE vfloat vfloat_times_sign(vfloat value, vfloat sign) {
    return (vfloat)((vint)value ^ ((vint)sign & INT32_MIN));
}

LANE_INLINE vfloat vfloat_sqrt(vfloat value) {
#ifdef X86_LANES
    return X86_LANES(sqrt)(value);
#else
    for (int lane = 0; lane < LANES; lane++) {
        value[lane] = sqrtf(value[lane]);
    }
    return value;
#endif
}

LANE_INLINE vfloat vfloat_lerp(vfloat a, vfloat b, vfloat t) {
    return a + (b - a) * t;
}

/* ---- Vectors --------------------------------------------------------------------------------- */

typedef struct vvec3 {
    vfloat x, y, z;
} vvec3;

LANE_INLINE vvec3 vvec3_all(vec3 v) {
    return (vvec3){vfloat_all(v.x), vfloat_all(v.y), vfloat_all(v.z)};
}

LANE_INLINE vec3 vvec3_lane(const vvec3 *v, size_t lane) {
    return (vec3){v->x[lane], v->y[lane], v->z[lane]};
}

LANE_INLINE void vvec3_set_lane(vvec3 *v, size_t lane, vec3 value) {
    v->x[lane] = value.x;
    v->y[lane] = value.y;
    v->z[lane] = value.z;
}

LANE_INLINE vvec3 vvec3_select(vint mask, vvec3 yes, vvec3 no) {
    return (vvec3){vfloat_select(mask, yes.x, no.x), vfloat_select(mask, yes.y, no.y),
                   vfloat_select(mask, yes.z, no.z)};
}

LANE_INLINE vvec3 vvec3_where(vint mask, vvec3 v) {
    return (vvec3){vfloat_where(mask, v.x), vfloat_where(mask, v.y), vfloat_where(mask, v.z)};
}

LANE_INLINE vvec3 vvec3_add(vvec3 a, vvec3 b) {
    return (vvec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

LANE_INLINE vvec3 vvec3_sub(vvec3 a, vvec3 b) {
    return (vvec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

LANE_INLINE vvec3 vvec3_scale(vvec3 v, vfloat s) {
    return (vvec3){v.x * s, v.y * s, v.z * s};
}

/* a + b * s */
LANE_INLINE vvec3 vvec3_add_scaled(vvec3 a, vvec3 b, vfloat s) {
    return vvec3_add(a, vvec3_scale(b, s));
}

/* a - b * s */
LANE_INLINE vvec3 vvec3_sub_scaled(vvec3 a, vvec3 b, vfloat s) {
    return vvec3_sub(a, vvec3_scale(b, s));
}

LANE_INLINE vvec3 vvec3_lerp(vvec3 a, vvec3 b, vfloat t) {
    return vvec3_add_scaled(a, vvec3_sub(b, a), t);
}

LANE_INLINE vvec3 vvec3_min(vvec3 a, vvec3 b) {
    return (vvec3){vfloat_min(a.x, b.x), vfloat_min(a.y, b.y), vfloat_min(a.z, b.z)};
}

LANE_INLINE vvec3 vvec3_max(vvec3 a, vvec3 b) {
    return (vvec3){vfloat_max(a.x, b.x), vfloat_max(a.y, b.y), vfloat_max(a.z, b.z)};
}

LANE_INLINE vfloat vvec3_dot(vvec3 a, vvec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

LANE_INLINE vvec3 vvec3_cross(vvec3 a, vvec3 b) {
    return (vvec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

LANE_INLINE vfloat vvec3_length(vvec3 v) {
    return vfloat_sqrt(vvec3_dot(v, v));
}

LANE_INLINE vvec3 vvec3_normalize_or(vvec3 v, vvec3 fallback) {
    vfloat squared = vvec3_dot(v, v);
    return vvec3_select(squared > TINY_SQUARED, vvec3_scale(v, 1 / vfloat_sqrt(squared)), fallback);
}

/* ---- Quaternions ----------------------------------------------------------------------------- */

typedef struct vquat {
    vfloat x, y, z, w;
} vquat;

LANE_INLINE vquat vquat_all(quat q) {
    return (vquat){vfloat_all(q.x), vfloat_all(q.y), vfloat_all(q.z), vfloat_all(q.w)};
}

LANE_INLINE void vquat_set_lane(vquat *q, size_t lane, quat value) {
    q->x[lane] = value.x;
    q->y[lane] = value.y;
    q->z[lane] = value.z;
    q->w[lane] = value.w;
}

LANE_INLINE vquat vquat_select(vint mask, vquat yes, vquat no) {
    return (vquat){vfloat_select(mask, yes.x, no.x), vfloat_select(mask, yes.y, no.y),
                   vfloat_select(mask, yes.z, no.z), vfloat_select(mask, yes.w, no.w)};
}

LANE_INLINE vvec3 vquat_vector(vquat q) {
    return (vvec3){q.x, q.y, q.z};
}

LANE_INLINE vquat vquat_conjugate(vquat q) {
    return (vquat){-q.x, -q.y, -q.z, q.w};
}

LANE_INLINE vquat vquat_add(vquat a, vquat b) {
    return (vquat){a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w};
}

LANE_INLINE vquat vquat_sub(vquat a, vquat b) {
    return (vquat){a.x - b.x, a.y - b.y, a.z - b.z, a.w - b.w};
}

LANE_INLINE vquat vquat_scale(vquat q, vfloat s) {
    return (vquat){q.x * s, q.y * s, q.z * s, q.w * s};
}

LANE_INLINE vfloat vquat_dot(vquat a, vquat b) {
    return (a.x * b.x + a.y * b.y) + (a.z * b.z + a.w * b.w);
}

/* Rotates by b, then by a. */
LANE_INLINE vquat vquat_mul(vquat a, vquat b) {
    return (vquat){(a.w * b.x + a.x * b.w) + (a.y * b.z - a.z * b.y),
                   (a.w * b.y + a.y * b.w) + (a.z * b.x - a.x * b.z),
                   (a.w * b.z + a.z * b.w) + (a.x * b.y - a.y * b.x),
                   (a.w * b.w - a.x * b.x) - (a.y * b.y + a.z * b.z)};
}

/* The rotation from frame a to frame b, expressed in frame a: conjugate(a) * b. */
LANE_INLINE vquat vquat_relative(vquat a, vquat b) {
    return (vquat){(a.w * b.x - a.x * b.w) - (a.y * b.z - a.z * b.y),
                   (a.w * b.y - a.y * b.w) - (a.z * b.x - a.x * b.z),
                   (a.w * b.z - a.z * b.w) - (a.x * b.y - a.y * b.x), vquat_dot(a, b)};
}

/* The quaternion must not be zero. */
LANE_INLINE vquat vquat_normalize(vquat q) {
    return vquat_scale(q, 1 / vfloat_sqrt(vquat_dot(q, q)));
}

/* Normalised linear interpolation (nlerp) of unit quaternions, along the shorter arc. */
LANE_INLINE vquat vquat_nlerp(vquat a, vquat b, vfloat t) {
    vfloat signed_t = vfloat_times_sign(t, vquat_dot(a, b));
    return vquat_normalize(vquat_add(vquat_scale(a, 1 - t), vquat_scale(b, signed_t)));
}

LANE_INLINE vvec3 vquat_rotate(vquat q, vvec3 v) {
    vvec3 t = vvec3_cross(vquat_vector(q), vvec3_add(v, v));
    return vvec3_add(vvec3_add_scaled(v, t, q.w), vvec3_cross(vquat_vector(q), t));
}

/* Undoes vquat_rotate(). */
LANE_INLINE vvec3 vquat_unrotate(vquat q, vvec3 v) {
    vvec3 t = vvec3_cross(vquat_vector(q), vvec3_add(v, v));
    return vvec3_add(vvec3_sub_scaled(v, t, q.w), vvec3_cross(vquat_vector(q), t));
}

/* The x axis, rotated by a unit quaternion. */
LANE_INLINE vvec3 vquat_x_axis(vquat q) {
    return (vvec3){1 - 2 * (q.y * q.y + q.z * q.z), 2 * (q.x * q.y + q.z * q.w),
                   2 * (q.x * q.z - q.y * q.w)};
}

/* The z axis, rotated by a unit quaternion. */
LANE_INLINE vvec3 vquat_z_axis(vquat q) {
    vfloat x2 = q.x + q.x;
    vfloat y2 = q.y + q.y;
    return (vvec3){x2 * q.z + y2 * q.w, y2 * q.z - x2 * q.w, 1 - (x2 * q.x + y2 * q.y)};
}

#endif
