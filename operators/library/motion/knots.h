/* What holds and meets hair is sampled at evenly spaced times from one frame to the next, the
 * knots, and goes straight between them. At 120 degrees a frame, the chords then stray from the
 * arc by under 1% of its radius. */
#ifndef MANE_MOTION_KNOTS_H
#define MANE_MOTION_KNOTS_H

#include "math/vec.h"

enum { LAST_KNOT = 8, KNOT_COUNT };

/* A time is `blend` of the way from knot `index` to the next. */
typedef struct knot_span {
    int index;
    float blend;
} knot_span;

/* Time runs from 0 to 1. */
static inline knot_span knot_span_at(float time) {
    int index = clamp_to_int(time * LAST_KNOT, 0, LAST_KNOT - 1);
    return (knot_span){index, time * LAST_KNOT - (float)index};
}

/* The frames at which to ask for an input: `now`, and then those of the knots. */
static inline void list_knot_frames(double now, double first, double last,
                                    double frames[1 + KNOT_COUNT]) {
    frames[0] = now;
    for (int knot = 0; knot < KNOT_COUNT; knot++) {
        frames[1 + knot] = knot == LAST_KNOT ? last : first + (last - first) * knot / LAST_KNOT;
    }
}

#endif
