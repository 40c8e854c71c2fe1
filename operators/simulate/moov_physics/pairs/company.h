/* Tells which points have another strand near them. Most have none, and a grid finds that out much
 * sooner than a search for their nearest. */
#ifndef MOOV_COMPANY_H
#define MOOV_COMPANY_H

#include "mane/plugin.h"
#include "math/vec.h"

typedef struct strand_points {
    const vec3 *places;     /* all finite */
    const int32_t *strands; /* a number that only the points of one strand share */
    size_t count;
} strand_points;

/* A point is `alone` only if no point of another strand is within `reach`. In a crowd, where that
 * would take long to tell, it is not. */
bool find_lone_points(mane_call *call, const strand_points *points, float reach, bool *alone);

#endif
