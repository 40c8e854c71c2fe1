/* Tangents that run along u, and yet are continuous from one UV island to the next. */
#ifndef MANE_SURFACE_SEAMS_H
#define MANE_SURFACE_SEAMS_H

#include "surface/surface.h"

typedef struct tangent_field {
    const vec3 *of_triangles;
    const vec3 *of_points; /* zero except on a seam; NULL when there is no seam */
} tangent_field;

/* In scratch memory. A triangle without usable UVs takes its first edge. */
bool find_tangents(mane_call *call, const mesh_view *mesh, const triangulation *triangles,
                   tangent_field *out);

/* Neither of unit length nor exactly in the surface. */
vec3 tangent_at(const tangent_field *field, const triangulation *triangles, anchor at);

#endif
