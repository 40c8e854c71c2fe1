/* Axis-aligned bounds. */
#ifndef MANE_PREVIEW_BOX_H
#define MANE_PREVIEW_BOX_H

#include "math/vec.h"

typedef struct box {
    vec3 low, high;
} box;

#define EMPTY_BOX ((box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline bool box_is_empty(box b) {
    return !(b.low.x <= b.high.x && b.low.y <= b.high.y && b.low.z <= b.high.z);
}

static inline box box_with(box b, vec3 point) {
    return (box){vec3_min(b.low, point), vec3_max(b.high, point)};
}

static inline box box_union(box a, box b) {
    return (box){vec3_min(a.low, b.low), vec3_max(a.high, b.high)};
}

static inline box box_intersection(box a, box b) {
    return (box){vec3_max(a.low, b.low), vec3_min(a.high, b.high)};
}

static inline box box_grown(box b, float margin) {
    vec3 by = {margin, margin, margin};
    return (box){vec3_sub(b.low, by), vec3_add(b.high, by)};
}

static inline vec3 box_corner(box b, int corner) {
    return (vec3){corner & 1 ? b.high.x : b.low.x, corner & 2 ? b.high.y : b.low.y,
                  corner & 4 ? b.high.z : b.low.z};
}

#endif
