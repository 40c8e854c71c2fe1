/* Hair between two frames. Strands keep their length, start on their roots and go round colliders;
 * the motion is continuous and meets both frames.
 *
 * swing.c turns each segment from one frame to the other, as if nothing were in the way. detour.c
 * follows that swing through the whole frame and finds how the colliders displace it. */
#ifndef MANE_MOTION_SUB_FRAME_H
#define MANE_MOTION_SUB_FRAME_H

#include "motion/moving_mesh.h"
#include "strands/maps.h"

/* What holds the strands, at one time. */
typedef struct hold_pose {
    const vec3 *P;
    const quat *root_frames; /* may be NULL */
} hold_pose;

typedef struct sub_frame {
    curves_view from, to; /* with the same strands */
    float time;           /* from 0 to 1 */

    hold_pose now, knots[KNOT_COUNT];
    bool holds_roots_only; /* the poses have a point for each strand, and not all its points */
    size_t held_count;     /* of points at the root */
    channel pins;          /* points at 1 are held too */

    const int32_t *released[2]; /* on each frame, or NULL: strands that meet no collider */
    const moving_mesh *colliders;
    size_t collider_count;
    float clearance; /* that points keep, unless they are nearer on one of the frames */
    bool spans;      /* also keeps the spans between points from crossing */
} sub_frame;

/* The attribute `released` of hair or of a simulation's state, or NULL. */
const int32_t *released_strands(const mane_call *call, const mane_value *hair);

/* A box that the strands cannot leave. It needs the strands, the knots and the clearance. */
bounds reach_of_strands(const sub_frame *between);

/* Fills `P` with the strands' points. */
bool place_sub_frame(mane_call *call, const sub_frame *between, vec3 *P);

#endif
