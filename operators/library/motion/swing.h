/* One strand's motion between two frames, with nothing in the way. */
#ifndef MANE_MOTION_SWING_H
#define MANE_MOTION_SWING_H

#include "motion/sub_frame.h"

/* The segment that ends at a point. */
typedef struct segment_swing {
    vec3 direction; /* at the start */
    quat turn;
    float from_length, to_length;
    float chord;    /* between its two directions */
    float rigidity; /* 1 if it turns with the root, falling to 0 as it turns otherwise */
    bool held;      /* the point */
} segment_swing;

#define MAX_SECTIONS 6

typedef struct swing {
    const sub_frame *between;
    size_t curve, count;
    const vec3 *from, *to;
    segment_swing *segments; /* one for each point */
    bool pinned;             /* it is held beyond a free point */
    /* The free segments in runs of `section_size`, each as one from its first point to its last. */
    segment_swing sections[MAX_SECTIONS];
    size_t first_free, section_size, section_count;
    /* Bends the way in mid-frame, in the root's frame, the more the further a segment turns. */
    vec3 bias;
} swing;

/* For a strand that has points. `segments` is room for one each. */
swing plan_swing(const sub_frame *between, size_t curve, segment_swing *segments);

static inline float length_at(const swing *strand, size_t point, float time) {
    return lerp_float(strand->segments[point].from_length, strand->segments[point].to_length, time);
}

/* The points at any time, held as the knots say. */
void swing_to(const swing *strand, float time, vec3 *out);

/* The points at the sub-frame's own time, held exactly. */
void swing_to_now(const swing *strand, vec3 *out);

/* Gives every segment its length, keeping its direction as far as the held points allow. */
void restore_lengths(const swing *strand, float time, vec3 *points);

/* A box that the strand cannot leave. */
bounds reach_of_strand(const sub_frame *between, size_t curve);

#endif
