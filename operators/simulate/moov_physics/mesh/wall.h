/* The second surface in a crease: the nearest one that rises in front of a point's plane. */
#ifndef MOOV_WALL_H
#define MOOV_WALL_H

#include "collider.h"

typedef struct wall {
    vec3 normal; /* zero when there is none */
    float distance;
} wall;

/* The cosine of the least angle between a plane and its wall. A flatter crease needs none. */
#define FLATTEST_CREASE 0.98f

/* For a place that is `height` in front of a plane with that normal. */
wall find_wall(const collider *mesh, vec3 place, float time, vec3 normal, float height,
               float sight);

#endif
