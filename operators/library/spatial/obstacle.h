/* A mesh that strands must stay out of. */
#ifndef MANE_SPATIAL_OBSTACLE_H
#define MANE_SPATIAL_OBSTACLE_H

#include "spatial/bvh.h"

typedef struct obstacle {
    const vec3 *P;
    const triangle *triangles;
    bvh tree;
    bounds box;
    size_t triangle_count;
} obstacle;

/* The plane that approximates the surface near a point. */
typedef struct surface_gap {
    vec3 nearest, outward;
    float distance; /* negative inside */
} surface_gap;

/* The triangles and tree of a mesh at rest. */
const mane_value *bind_obstacle(mane_call *call, const mane_value *mesh);

/* In scratch memory. `port` names the mesh in messages. */
bool pose_obstacle(mane_call *call, const mane_value *bound, const mane_value *mesh,
                   const char *port, obstacle *out);

/* Points outwards at a closest point, and need not be a unit vector. Zero on a boundary. */
vec3 pseudonormal_at(const obstacle *mesh, const bvh_hit *hit);

/* False when no face is within `reach`, which may be INFINITY. `hint` is as for bvh_closest().
 */
bool measure_gap(const obstacle *mesh, vec3 point, float reach, bvh_hit *hint, surface_gap *gap);

#endif
