/* Turns splines into polylines. */
#ifndef MANE_FORMATS_SPLINES_H
#define MANE_FORMATS_SPLINES_H

#include "read/raw_object.h"
#include "read/source.h"

/* Whether there are as many span ends as control points, with another meaning. */
bool has_span_for_each_point(const raw_object *raw);

/* How many values an attribute has that lies at the ends of spans. The counts have been checked. */
size_t count_span_ends(const raw_object *raw);

/* `curves` has the control points of `raw`, and has been checked. The arrays of `span_ends` are
 * attributes with a value at each end of a span. */
const mane_value *evaluate_splines(const source *file, const raw_object *raw,
                                   const mane_value *curves, const mane_value *span_ends);

#endif
