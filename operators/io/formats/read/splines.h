/* Turns splines into polylines. */
#ifndef MANE_FORMATS_SPLINES_H
#define MANE_FORMATS_SPLINES_H

#include "read/raw_object.h"
#include "read/source.h"

/* `curves` has the control points of `raw`, and has been checked. The arrays of `span_ends` are
 * attributes with a value at each end of a span. */
const mane_value *evaluate_splines(const source *file, const raw_object *raw,
                                   const mane_value *curves, const mane_value *span_ends);

#endif
