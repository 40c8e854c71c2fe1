/* Rotations, and bodies that rotate, between two times. */
#ifndef MANE_MOTION_ARCS_H
#define MANE_MOTION_ARCS_H

#include "math/vec.h"

#include <stddef.h>

/* The share `time` of a rotation, the shorter way round. An nlerp through the middle of the arc
 * stays within 1 degree of a slerp, and needs no trigonometry. */
static inline quat part_of_turn(quat turn, float time) {
    quat middle = quat_nlerp(QUAT_IDENTITY, turn, 0.5f);
    return time < 0.5f ? quat_nlerp(QUAT_IDENTITY, middle, 2 * time)
                       : quat_nlerp(middle, turn, 2 * time - 1);
}

static inline quat frame_between(quat from, quat to, float time) {
    return quat_mul(part_of_turn(quat_normalize(quat_mul(to, quat_conjugate(from))), time), from);
}

/* A body turns steadily about a pivot that goes straight. */
typedef struct body_arc {
    vec3 pivot, shift;
    quat turn;
} body_arc;

/* The rigid motion that best takes one set of points to the other. */
body_arc fit_arc(const vec3 *from, const vec3 *to, size_t count);

/* The points at `time`, from 0 to 1. What the rigid motion leaves unexplained is blended linearly
 * in the body's frame. */
void follow_arc(const body_arc *arc, const vec3 *from, const vec3 *to, size_t count, float time,
                vec3 *out);

#endif
