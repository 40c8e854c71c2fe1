/* Splits a mesh's faces into triangles. */
#ifndef MANE_VALUES_TRIANGULATE_H
#define MANE_VALUES_TRIANGULATE_H

#include "values/geometry.h"

typedef struct triangle {
    int32_t at[3];
} triangle;

/* In scratch memory, in the order of the faces and with their winding. */
typedef struct triangulation {
    size_t count;
    triangle *points;  /* indices of points */
    triangle *corners; /* indices of corners */
    int32_t *faces;
} triangulation;

/* A face of n corners gives n - 2 triangles, also when it is concave or degenerate. The split
 * depends on the positions, so do it once, at rest, for a mesh that deforms. */
bool triangulate(mane_call *call, const mesh_view *mesh, triangulation *out);

#endif
