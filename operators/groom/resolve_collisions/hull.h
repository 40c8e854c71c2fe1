/* A smooth surface round the meshes: what a ball rolling over them leaves untouched is filled in
 * (a morphological closing). It is held as heights on a grid. */
#ifndef MANE_RESOLVE_HULL_H
#define MANE_RESOLVE_HULL_H

#include "collide/hair_obstacles.h"

typedef struct hull {
    vec3 origin;
    float cell;
    int32_t size[3];
    float *heights; /* negative below the surface; NULL if no mesh is near */
} hull;

/* In scratch memory. It is right within `box`, and up to `radius` from the surface. */
bool make_hull(mane_call *call, const hair_obstacles *meshes, bounds box, float radius, hull *out);

/* INFINITY beyond the grid. */
float hull_height(const hull *surface, vec3 point, vec3 *slope);

#endif
