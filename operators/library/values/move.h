/* Moves a mesh, roots or curves, with all that depends on where they lie. */
#ifndef MANE_VALUES_MOVE_H
#define MANE_VALUES_MOVE_H

#include "values/geometry.h"

/* A copy with `P`, `velocity`, `N`, `root_frame` and a strand's `width` moved. A mirror reverses a
 * mesh's faces, so they still look outwards. The mesh's `matrix` stays, as it does in a change of
 * units or axes, and so does a carried mesh. */
mane_value *convert_geometry(mane_call *call, const mane_value *geometry, const matrix *by);

/* The same, but a mesh's `matrix` records the move, and a carried mesh moves too. */
mane_value *move_geometry(mane_call *call, const mane_value *geometry, const matrix *by);

#endif
