/* Finds which triangles are neighbours and which parts are solid: closed, or nearly. Points in one
 * place count as one, since files split them along seams. */
#ifndef MANE_VALUES_PARTS_H
#define MANE_VALUES_PARTS_H

#include "values/triangulate.h"

/* Edge 3t + k runs from corner k of triangle t to its next corner. */
#define NO_EDGE (-1)

static inline int32_t next_edge(int32_t edge) {
    return edge % 3 == 2 ? edge - 2 : edge + 1;
}

/* In scratch memory. */
typedef struct mesh_parts {
    const vec3 *P;
    size_t point_count;
    triangulation split;
    int32_t *welded;   /* for each point, the first in its place */
    int32_t *opposite; /* each edge's twin in the neighbouring triangle, or NO_EDGE */
    int32_t *parts;    /* for each triangle, one that stands for its connected part */
    uint8_t *solid;    /* for each triangle */
} mesh_parts;

bool find_parts(mane_call *call, const mesh_view *mesh, mesh_parts *out);

/* The same, but points are joined only on the rims of the faces as they are given, so closed parts
 * that touch stay apart. */
bool find_parts_by_seams(mane_call *call, const mesh_view *mesh, mesh_parts *out);

/* Six times each solid part's volume, at the triangle that stands for it, in scratch memory. It is
 * negative where the winding is mirrored. */
const double *measure_solids(mane_call *call, const triangle *triangles, size_t count,
                             const vec3 *P, const int32_t *parts, const uint8_t *solid);

#endif
