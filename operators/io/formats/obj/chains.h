/* Blender and others save a polyline as its edges, one to a statement and in any order. */
#ifndef MANE_FORMATS_OBJ_CHAINS_H
#define MANE_FORMATS_OBJ_CHAINS_H

#include "list.h"

/* The faces or lines of a file. All are lists of int32_t. */
typedef struct obj_elements {
    list offsets;
    list vertices, uv_ids; /* for each corner; a uv id is -1 where there is none */
} obj_elements;

/* Joins each two-point line with the one that starts where it ends. At a fork the first edge
 * goes on, and the others start strands. */
bool chain_edges(mane_call *call, obj_elements *lines, size_t point_count);

#endif
