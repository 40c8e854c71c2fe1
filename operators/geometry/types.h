/* The callbacks of the built-in types, whose rules mane/geometry.h states. */
#ifndef MANE_GEOMETRY_TYPES_H
#define MANE_GEOMETRY_TYPES_H

#include "values/geometry.h"

bool validate_mesh(mane_call *call, const mane_value *mesh);
bool validate_roots(mane_call *call, const mane_value *roots);
bool validate_curves(mane_call *call, const mane_value *curves);

const mane_value *interpolate_geometry(mane_call *call, const mane_value *a, const mane_value *b,
                                       double blend);

/* See mane_amounts(). */
const float *read_amounts(mane_call *call, const mane_value *geometry, const char *name,
                          const char *domain);

#endif
