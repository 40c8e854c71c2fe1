/* An attribute of the skin, on whichever domain it is, read anywhere on a triangle. */
#ifndef MANE_BRUSHES_SKIN_MAP_H
#define MANE_BRUSHES_SKIN_MAP_H

#include "skin.h"
#include "surface/painted.h"

typedef struct skin_map {
    const mane_array *array; /* NULL when the mesh has none */
    const char *domain;
    const triangulation *triangles;
    const triangle *elements; /* that the array is indexed by; NULL for faces */
    painted_map painted;
} skin_map;

skin_map find_skin_map(mane_call *call, const skin *on, const mane_value *mesh, const char *name);

/* Gives the array's components, or as many as there is room for. */
void sample_skin_map(const skin_map *map, anchor at, float *value, size_t room);

#endif
