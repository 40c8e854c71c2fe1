/* Measures each strand of one frame. The binding holds the strands' rest lengths and an obstacle
 * for each collision mesh. */
#ifndef MANE_CHECK_SHOT_MEASURE_H
#define MANE_CHECK_SHOT_MEASURE_H

#include "spatial/self_crossings.h"

/* All but the last are of strands. */
typedef enum check {
    STRETCH,
    PENETRATION,
    ACCELERATION,
    NOT_FINITE,
    SPANS,
    CROSSED_STRANDS,
    CROSSING_FACES,
    CHECK_COUNT
} check;

/* A strand's worst value for each check: 0 when all is well, or when it cannot be measured. */
typedef struct strand_scores {
    float of[CROSSING_FACES];
} strand_scores;

/* Asks for the two frames before this one, so that a finding does not depend on which others run.
 */
bool declare_measures(mane_call *call);

bool bind_measures(mane_call *call);

/* In scratch memory, or NULL on failure. */
const strand_scores *measure_strands(mane_call *call, const curves_view *hair);

/* Of the input `mesh`. */
bool measure_faces(mane_call *call, self_crossings *out);

/* Whether a mesh that the hair is checked against passes through itself. */
bool hair_meets_tangled_mesh(mane_call *call, const curves_view *hair);

/* crossed_strands.c: counts how often each strand passes through another, if its points come on
 * straight lines from `before`. */
bool count_crossed_strands(mane_call *call, const curves_view *hair, const vec3 *before,
                           strand_scores *scores);

#endif
