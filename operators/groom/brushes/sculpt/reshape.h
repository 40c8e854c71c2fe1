/* What each brush does to one strand. */
#ifndef MANE_BRUSHES_RESHAPE_H
#define MANE_BRUSHES_RESHAPE_H

#include "groom.h"

/* How many steps along the strands their mean direction is kept in. */
enum { FLOW_STEPS = 16 };

typedef struct brushed {
    const dab *touch;
    vec3 *P;
    size_t count; /* at least 2 */
    vec3 normal;
    entry *saved;
    const float *weights; /* of the points, without the strength */
    size_t strongest;     /* of them */
    const vec3 *flow;     /* for `smooth`: of all the strands under the brush */
    vec3 left;            /* for `part`: across the stroke, along the skin; or zero */
    vec3 *goal;           /* for `grab`: where the hand has taken the tip, or would have */
    float shortest;       /* that a strand can be made */
    clearance keep;
    vec3 *before;   /* room for a copy of the points, */
    float *lengths; /* and for the segments' lengths */
} brushed;

/* Returns whether it has moved a point. */
bool reshape_strand(const brushed *strand);

/* Where a segment comes nearest to the origin, from 0 at `from` to 1 at `to`. */
static inline float nearest_along(vec3 from, vec3 to) {
    vec3 way = vec3_sub(to, from);
    return clamp_float(-vec3_dot(from, way) / max_float(vec3_dot(way, way), TINY_SQUARED), 0, 1);
}

#endif
