/* Affine maps in single precision, for loops that stream through arrays of points. */
#ifndef MANE_COMMON_AFFINE_H
#define MANE_COMMON_AFFINE_H

#include "common/quad.h"

/* Takes v to x * v.x + y * v.y + z * v.z + origin. */
typedef struct affine {
    quad x, y, z, origin;
} affine;

static inline quad affine_apply(const affine *map, quad v) {
    return (map->x * v[0] + map->y * v[1]) + (map->z * v[2] + map->origin);
}

/* Leaves out the origin, for directions. */
static inline quad affine_turn(const affine *map, quad v) {
    return map->x * v[0] + map->y * v[1] + map->z * v[2];
}

/* Maps `count` points, each measured from `pivot`. Storing a whole quad is twice as fast as storing
 * a vector, and the next point overwrites its fourth float. */
static inline void affine_apply_all(const affine *map, quad pivot, const vec3 *in, vec3 *out,
                                    size_t count) {
    const affine copy = *map;
    for (size_t i = 0; i + 1 < count; i++) {
        quad_store(&out[i], affine_apply(&copy, quad_load_vec3(&in[i]) - pivot));
    }
    if (count > 0) {
        quad_store_vec3(&out[count - 1],
                        affine_apply(&copy, quad_load_vec3(&in[count - 1]) - pivot));
    }
}

#endif
