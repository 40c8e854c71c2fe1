/* Roots and strands that were bound to a `rest_mesh` remember their place on it: see
 * mane/geometry.h. An operator that binds to them as they are there, and not as the shot has them
 * at its rest frame, makes the same groom in every shot. */
#ifndef MANE_STRANDS_REST_POSE_H
#define MANE_STRANDS_REST_POSE_H

#include "values/geometry.h"

/* The roots or curves with each strand moved rigidly to that place, or as they are if they have
 * none. Of their skin only the matrix is that of the rest pose. Curves come back pending. NULL
 * after a failure. */
const mane_value *in_rest_pose(mane_call *call, const mane_value *geometry);

/* The same for hair and for the curves at input `port` that it is matched with, which may be NULL.
 * They must share a pose, so unless both have a rest pose they stay as they are, with a warning. */
bool both_in_rest_pose(mane_call *call, const mane_value **hair, const mane_value **others,
                       const char *port);

#endif
