/* Gives a sample the velocities that its points truly have. */
#ifndef MANE_FORMATS_VELOCITIES_H
#define MANE_FORMATS_VELOCITIES_H

#include "arrays.h"

/* The same geometry at another time. */
typedef struct neighbour {
    const mane_value *geometry; /* NULL when there is none */
    double frames_later;
} neighbour;

typedef enum velocity_mode {
    VELOCITIES_AUTO,
    VELOCITIES_MEASURED,
    VELOCITIES_NONE,
    VELOCITIES_CENTERED
} velocity_mode;

/* NULL unless it has a usable `velocity`. */
const vec3 *own_velocities(const mane_call *call, const mane_value *geometry);

/* Whether `other` has all the same points, with no cut between the two. It may be NULL. */
bool is_continuous(const mane_call *call, const mane_value *geometry, const mane_value *other);

/* A copy with `velocity`. It is measured towards the first neighbour, or else the second; centred,
 * across both. `as_difference` allows the form of difference.h. */
const mane_value *with_velocities(mane_call *call, const mane_value *geometry,
                                  const neighbour neighbours[2], velocity_mode mode,
                                  bool as_difference);

#endif
