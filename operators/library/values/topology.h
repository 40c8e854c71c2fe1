/* Rearranges faces and strands. Both are runs: of corners, or of points, between two offsets. */
#ifndef MANE_VALUES_TOPOLOGY_H
#define MANE_VALUES_TOPOLOGY_H

#include "values/geometry.h"

/* A copy whose faces or strands run the other way. With `keep_first`, each still starts where it
 * did. */
mane_value *reverse_runs(mane_call *call, const mane_value *geometry, bool keep_first);

/* A copy whose strands have their first and last points `extra` more times each. A lone point
 * counts as both, since a cubic needs four. */
mane_value *repeat_ends(mane_call *call, const mane_value *curves, int32_t extra);

/* Adds to `out` the `offsets` of the `kept` runs. Returns, in scratch memory, where each of their
 * `member_count` corners or points was. */
const int32_t *keep_runs(mane_call *call, mane_value *out, const int32_t *offsets,
                         const int32_t *kept, size_t count, size_t *member_count);

/* Renumbers `vertices` as if the points that they use were the only ones. Returns those points,
 * rising, in scratch memory. */
const int32_t *keep_used_points(mane_call *call, int32_t *vertices, size_t corner_count,
                                size_t point_count, size_t *used_count);

/* Joins the values' `offsets` or `vertices`, which are indices into the domain `target`. */
bool join_indices(mane_call *call, const mane_value *const *values, size_t count, const char *name,
                  const char *target, mane_value *out);

#endif
