/* The nearest point of a collider to a place in each lane. */
#ifndef MOOV_ROD_SURFACE_H
#define MOOV_ROD_SURFACE_H

#include "../mesh/collider.h"
#include "simd/lanes.h"

#define nearest_surface KERNEL(nearest_surface)

typedef struct surface_query {
    vvec3 place;
    vfloat time, radius;
    vint lanes;
} surface_query;

typedef struct surface_points {
    vfloat distance;
    vvec3 away; /* unit, from the surface to the place asked about */
    vvec3 motion;
    vfloat side; /* 1 in front, -1 behind, 0 beyond a rim */
    vint part;   /* the same in every shape of some pieces of one mesh */
    vint solid;
} surface_points;

/* Returns the lanes that have the surface within their radius. The others get junk. */
vint nearest_surface(const collider *mesh, const surface_query *query, surface_points *out);

#endif
