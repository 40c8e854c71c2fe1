/* What strands that act on each other show of themselves in a substep, slot by slot, in solver
 * space. The two ends of a segment lie side by side. */
#ifndef MOOV_SHARED_POINTS_H
#define MOOV_SHARED_POINTS_H

#include "simd/lanes_transpose.h"

typedef struct shared_point {
    quad start; /* with the point's number along its strand, negated for the tip */
    quad move;  /* with the inverse mass */
} shared_point;

#define SHARED_FLOATS (sizeof(shared_point) / sizeof(float))

/* In cm. Segments that the groom has nearer than this cross at rest, and have no side to keep. */
#define CROSSED_AT_REST 0.002f

/* Each is NULL where it is not needed. */
typedef struct shared_points {
    shared_point *points;
    shared_point *groomed; /* where the input had them when contact began; they have no move */
    int32_t *support;      /* the packed normal of a mesh that the point lies on, or zero */
    quad *load;            /* the force of resting contacts, which the rods take into their solve */
    bool *anchored;        /* whether it touches a pinned strand in this substep */
    quad *eased; /* in calm hair: the part of this substep's impulses that moves no point */
    bool calm;   /* whether most of the hair was nearly still at the last search */
} shared_points;

static inline quad quad_without_weight(quad q) {
    return __builtin_shufflevector(q, (quad){0}, 0, 1, 2, 4);
}

/* Ignores the weights. */
static inline float quad_dot(quad a, quad b) {
    quad product = a * b;
    return product[0] + product[1] + product[2];
}

/* A unit vector in ten bits an axis. Zero stays zero. */
LANE_INLINE vint pack_normal(vvec3 normal) {
    return (vint_from_floats(vfloat_clamp(normal.x, -1, 1) * 511) & 1023) |
           (vint_from_floats(vfloat_clamp(normal.y, -1, 1) * 511) & 1023) << 10 |
           (vint_from_floats(vfloat_clamp(normal.z, -1, 1) * 511) & 1023) << 20;
}

LANE_INLINE vfloat unpack_axis(vint bits) {
    return vfloat_from_ints(((bits & 1023) ^ 512) - 512) * (1.0f / 511);
}

LANE_INLINE vvec3 unpack_normal(vint packed) {
    return (vvec3){unpack_axis(packed), unpack_axis(packed >> 10), unpack_axis(packed >> 20)};
}

/* A slot for each lane, in an array with `floats` to a slot. */
typedef struct slot_offsets {
    size_t at[LANES];
} slot_offsets;

LANE_INLINE slot_offsets offsets_of(const int32_t *slots, size_t floats) {
    slot_offsets offsets;
    EACH_LANE
    for (size_t lane = 0; lane < LANES; lane++) {
        offsets.at[lane] = floats * (size_t)slots[lane];
    }
    return offsets;
}

/* `first` is where slot 0 has the quad. */
LANE_INLINE vquat pick_quads(const quad *first, const slot_offsets *offsets) {
    vfloat parts[4];
    gather_quads((const float *)first, offsets->at, parts);
    return (vquat){parts[0], parts[1], parts[2], parts[3]};
}

LANE_INLINE void place_quads(quad *first, const slot_offsets *offsets, vvec3 v, vfloat weight) {
    scatter_quads((float *)first, offsets->at, (const vfloat[]){v.x, v.y, v.z, weight});
}

#endif
