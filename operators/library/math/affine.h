/* Affine maps in single precision, for loops that stream through arrays of points. */
#ifndef MANE_MATH_AFFINE_H
#define MANE_MATH_AFFINE_H

#include "math/quad.h"

/* Takes v to x * v.x + y * v.y + z * v.z + origin. */
typedef struct affine {
    quad x, y, z, origin;
} affine;

static inline quad affine_apply(const affine *map, quad v) {
    return (map->x * v[0] + map->y * v[1]) + (map->z * v[2] + map->origin);
}

/* Maps `count` points, each measured from `pivot`, and returns their sum. Storing a whole quad is
 * twice as fast as storing a vector, and the next point overwrites its fourth float. */
static inline quad affine_apply_all(const affine *map, quad pivot, const vec3 *in, vec3 *out,
                                    size_t count) {
    if (count == 0) {
        return (quad){0};
    }
    const affine copy = *map;
    quad last = affine_apply(&copy, quad_load_vec3(&in[count - 1]) - pivot);
    quad sum = last;
    for (size_t i = 0; i + 1 < count; i++) {
        quad point = affine_apply(&copy, quad_load_vec3(&in[i]) - pivot);
        quad_store(&out[i], point);
        sum += point;
    }
    quad_store_vec3(&out[count - 1], last);
    return sum;
}

#endif
