/* Axis-aligned bounding boxes. */
#ifndef MANE_MATH_BOUNDS_H
#define MANE_MATH_BOUNDS_H

#include "math/vec.h"

#include <stddef.h>

typedef struct bounds {
    vec3 low, high;
} bounds;

/* With no points, the box is a single point at the origin. */
static inline bounds bounds_of_points(const vec3 *points, size_t count) {
    vec3 first = count > 0 ? points[0] : (vec3){0};
    bounds around = {first, first};
    for (size_t i = 1; i < count; i++) {
        around = (bounds){vec3_min(around.low, points[i]), vec3_max(around.high, points[i])};
    }
    return around;
}

#endif
