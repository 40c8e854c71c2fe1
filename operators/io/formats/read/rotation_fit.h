/* The least-squares rotation between two sets of points, each with a direction. */
#ifndef MANE_FORMATS_ROTATION_FIT_H
#define MANE_FORMATS_ROTATION_FIT_H

#include "math/vec.h"

/* Zeroed to begin with. */
typedef struct rotation_fit {
    double count;
    double mean_from[3], mean_to[3];
    double points[3][3], directions[3][3]; /* sums of products */
} rotation_fit;

/* The directions only resolve what the points leave ambiguous, as when those are collinear. */
void fit_add(rotation_fit *fit, vec3 from, vec3 to, vec3 from_direction, vec3 to_direction);

/* Of several equally good rotations, the smallest. */
quat fitted_rotation(const rotation_fit *fit);

#endif
