/* The binding holds the guide's surface (surface/surface.h), the tables "anchors" and "offsets",
 * and the point attribute "bound". It refers to the driven mesh at rest as "driven". An offset runs
 * from an anchor to its vertex; one out of reach has none, the weight 0, and an anchor on the
 * first bound triangle, which is safe to pose beside a vertex that has a weight. */
#ifndef MANE_MAPPER_H
#define MANE_MAPPER_H

#include "surface/surface.h"

enum { SPACE_GUIDE, SPACE_SCENE };

bool bind_mapper(mane_call *call);

/* For the vertices, or for their normals. */
typedef struct mapping {
    surface_pose pose;
    const anchor *anchors;
    const float *weights;
    const int32_t *points; /* of the normals' corners, or NULL */
    const vec3 *at_rest;   /* the offsets, or the normals */
    const vec3 *unbound;   /* what a vertex has without the guide */
    vec3 *out;
    atomic_bool *overflowed; /* watches the vertices: see simd/finite.h */
} mapping;

DECLARE_KERNEL(mane_range_fn, map_points);
DECLARE_KERNEL(mane_range_fn, map_normals);

#endif
