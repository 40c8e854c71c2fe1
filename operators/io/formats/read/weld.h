/* Joins the points of a mesh that coincide. */
#ifndef MANE_FORMATS_WELD_H
#define MANE_FORMATS_WELD_H

#include "arrays.h"

/* For each point, the first one that has the same numbers in all the `keys`: point attributes of
 * floats or 32-bit integers. In scratch memory. */
const int32_t *find_twins(mane_call *call, const mane_array *const *keys, size_t key_count);

/* The mesh with only the first of each set of twins, in their order. */
mane_value *weld_twins(mane_call *call, const mane_value *mesh, const int32_t *twins);

#endif
