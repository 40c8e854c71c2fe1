/* Vectors and quaternions. Only correctly rounded operations, so results are the same anywhere. */
#ifndef MANE_MATH_VEC_H
#define MANE_MATH_VEC_H

#include <math.h>
#include <stdbool.h>

typedef struct vec2 {
    float x, y;
} vec2;

typedef struct vec3 {
    float x, y, z;
} vec3;

typedef struct quat {
    float x, y, z, w;
} quat;

#define QUAT_IDENTITY ((quat){0, 0, 0, 1})

/* A squared length below this has no usable direction. */
#define TINY_SQUARED 1e-30f

static inline float min_float(float a, float b) {
    return a < b ? a : b;
}

static inline float max_float(float a, float b) {
    return a > b ? a : b;
}

static inline float clamp_float(float value, float low, float high) {
    return min_float(max_float(value, low), high);
}

/* Rounds down into [low, high], for low >= 0. Safe for any number, and for a NaN. */
static inline int clamp_to_int(float value, int low, int high) {
    return (int)clamp_float(value, (float)low, (float)high);
}

static inline float lerp_float(float a, float b, float t) {
    return a + (b - a) * t;
}

static inline vec3 vec3_from_doubles(const double *numbers) {
    return (vec3){(float)numbers[0], (float)numbers[1], (float)numbers[2]};
}

static inline float vec3_axis(vec3 v, int axis) {
    return axis == 0 ? v.x : axis == 1 ? v.y : v.z;
}

static inline bool vec3_equal(vec3 a, vec3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static inline vec3 vec3_add(vec3 a, vec3 b) {
    return (vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline vec3 vec3_sub(vec3 a, vec3 b) {
    return (vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline vec3 vec3_scale(vec3 v, float s) {
    return (vec3){v.x * s, v.y * s, v.z * s};
}

/* a + b * s */
static inline vec3 vec3_add_scaled(vec3 a, vec3 b, float s) {
    return vec3_add(a, vec3_scale(b, s));
}

static inline vec3 vec3_lerp(vec3 a, vec3 b, float t) {
    return vec3_add_scaled(a, vec3_sub(b, a), t);
}

static inline vec3 vec3_min(vec3 a, vec3 b) {
    return (vec3){min_float(a.x, b.x), min_float(a.y, b.y), min_float(a.z, b.z)};
}

static inline vec3 vec3_max(vec3 a, vec3 b) {
    return (vec3){max_float(a.x, b.x), max_float(a.y, b.y), max_float(a.z, b.z)};
}

static inline float vec3_dot(vec3 a, vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline vec3 vec3_cross(vec3 a, vec3 b) {
    return (vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline float vec3_length(vec3 v) {
    return sqrtf(vec3_dot(v, v));
}

static inline float vec3_distance_squared(vec3 a, vec3 b) {
    vec3 d = vec3_sub(a, b);
    return vec3_dot(d, d);
}

static inline float vec3_distance(vec3 a, vec3 b) {
    return sqrtf(vec3_distance_squared(a, b));
}

static inline vec3 vec3_normalize_or(vec3 v, vec3 fallback) {
    float squared = vec3_dot(v, v);
    return squared > TINY_SQUARED ? vec3_scale(v, 1 / sqrtf(squared)) : fallback;
}

/* Some unit vector at right angles to the unit vector v. */
static inline vec3 vec3_perpendicular(vec3 v) {
    vec3 across = fabsf(v.x) > fabsf(v.z) ? (vec3){-v.y, v.x, 0} : (vec3){0, -v.z, v.y};
    return vec3_normalize_or(across, (vec3){1, 0, 0});
}

static inline quat quat_conjugate(quat q) {
    return (quat){-q.x, -q.y, -q.z, q.w};
}

static inline float quat_dot(quat a, quat b) {
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

/* Rotates by b, then by a. */
static inline quat quat_mul(quat a, quat b) {
    return (quat){a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
                  a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
                  a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
                  a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}

static inline quat quat_normalize(quat q) {
    float squared = quat_dot(q, q);
    if (!(squared > TINY_SQUARED)) {
        return QUAT_IDENTITY;
    }
    float s = 1 / sqrtf(squared);
    return (quat){q.x * s, q.y * s, q.z * s, q.w * s};
}

static inline vec3 quat_rotate(quat q, vec3 v) {
    vec3 axis = {q.x, q.y, q.z};
    vec3 t = vec3_scale(vec3_cross(axis, v), 2);
    return vec3_add(vec3_add_scaled(v, t, q.w), vec3_cross(axis, t));
}

/* Normalised linear interpolation (nlerp) along the shorter arc. */
static inline quat quat_nlerp(quat a, quat b, float t) {
    float s = 1 - t;
    float u = quat_dot(a, b) < 0 ? -t : t;
    return quat_normalize(
        (quat){a.x * s + b.x * u, a.y * s + b.y * u, a.z * s + b.z * u, a.w * s + b.w * u});
}

/* Unit vectors count as opposite when 1 + their dot product is no more than this. */
#define OPPOSITE 1e-6f

/* The shortest-arc rotation from one unit vector to another. */
static inline quat quat_between(vec3 from, vec3 to) {
    float w = 1 + vec3_dot(from, to);
    vec3 axis = w > OPPOSITE ? vec3_cross(from, to) : vec3_perpendicular(from);
    return quat_normalize((quat){axis.x, axis.y, axis.z, w > OPPOSITE ? w : 0});
}

/* The rotation that takes the scene's axes to these right-handed, orthonormal ones. */
static inline quat quat_from_axes(vec3 x, vec3 y, vec3 z) {
    /* Each branch divides by a different component; take a large one, for accuracy. */
    if (z.z < 0) {
        return quat_normalize(x.x > y.y
                                  ? (quat){1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y}
                                  : (quat){x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z});
    }
    return quat_normalize(x.x < -y.y
                              ? (quat){z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x}
                              : (quat){y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z});
}

/* The frame whose z axis is the unit `normal` and whose x axis lies towards `tangent`. */
static inline quat quat_from_normal(vec3 normal, vec3 tangent) {
    vec3 y = vec3_normalize_or(vec3_cross(normal, tangent), vec3_perpendicular(normal));
    return quat_from_axes(vec3_cross(y, normal), y, normal);
}

#endif
