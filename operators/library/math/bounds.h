/* Axis-aligned bounding boxes. */
#ifndef MANE_MATH_BOUNDS_H
#define MANE_MATH_BOUNDS_H

#include "math/vec.h"

#include <stddef.h>

typedef struct bounds {
    vec3 low, high;
} bounds;

/* Holds nothing, and leaves a box that it is joined to as it is. */
#define NO_BOUNDS ((bounds){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline bounds bounds_joined(bounds a, bounds b) {
    return (bounds){vec3_min(a.low, b.low), vec3_max(a.high, b.high)};
}

static inline bounds bounds_with_point(bounds box, vec3 point) {
    return bounds_joined(box, (bounds){point, point});
}

static inline bool bounds_overlap(bounds a, bounds b) {
    return a.low.x <= b.high.x && a.low.y <= b.high.y && a.low.z <= b.high.z &&
           b.low.x <= a.high.x && b.low.y <= a.high.y && b.low.z <= a.high.z;
}

/* With no points, the box is a single point at the origin. */
static inline bounds bounds_of_points(const vec3 *points, size_t count) {
    vec3 first = count > 0 ? points[0] : (vec3){0};
    bounds around = {first, first};
    for (size_t i = 1; i < count; i++) {
        around = bounds_with_point(around, points[i]);
    }
    return around;
}

#endif
