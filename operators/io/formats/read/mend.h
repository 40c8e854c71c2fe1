/* Mends the points that an animated file has lost on a frame. */
#ifndef MANE_FORMATS_MEND_H
#define MANE_FORMATS_MEND_H

#include "read/source.h"

/* The same geometry at another frame, unmended; NULL when there is none, or the call has failed. */
typedef const mane_value *frame_source(const void *user, double frame);

/* Replaces each NaN or infinity in `P` and `width` from the frames around, or else from the rest
 * frame, with a warning. What they lack too stays as it is. `geometry` may be NULL. */
mane_value *mend_points(const source *file, mane_value *geometry, double frame,
                        frame_source *other_frame, const void *user);

/* The first element of a float array that holds a NaN or an infinity; SIZE_MAX for none. */
size_t first_not_finite(const mane_array *array);

#endif
