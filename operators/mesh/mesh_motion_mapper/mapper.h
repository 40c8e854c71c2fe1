/* The binding holds the guide's surface (surface/surface.h), the tables "anchors" and "offsets",
 * and the point attribute "bound". It refers to the driven mesh at rest as "driven". An offset runs
 * from an anchor to its vertex. A vertex outside the binding radius has a zero offset, weight 0 and
 * a dummy anchor on the first bound triangle, so that it can share a SIMD batch with bound
 * vertices. */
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
    const vec3 *unbound;   /* the value to use where the weight is 0 */
    vec3 *out;
    atomic_bool *overflowed; /* sums the output: see simd/finite.h */
} mapping;

DECLARE_KERNEL(mane_range_fn, map_points);
DECLARE_KERNEL(mane_range_fn, map_normals);

#endif
