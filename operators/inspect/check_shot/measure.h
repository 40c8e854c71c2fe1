/* Measures each strand of one frame. The binding holds the strands' rest lengths and an obstacle
 * for each collision mesh. */
#ifndef MANE_CHECK_SHOT_MEASURE_H
#define MANE_CHECK_SHOT_MEASURE_H

#include "values/geometry.h"

typedef enum check { STRETCH, PENETRATION, ACCELERATION, NOT_FINITE, CHECK_COUNT } check;

/* A strand's worst value for each check: 0 when all is well, or when it cannot be measured. */
typedef struct strand_scores {
    float of[CHECK_COUNT];
} strand_scores;

/* Asks for the two frames before this one, so that a finding does not depend on which others run.
 */
bool declare_measures(mane_call *call);

bool bind_measures(mane_call *call);

/* In scratch memory, or NULL on failure. */
const strand_scores *measure_strands(mane_call *call, const curves_view *hair);

#endif
