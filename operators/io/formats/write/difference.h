/* Velocities that are only the difference of two poses. A sample can carry them as those poses, for
 * its writer to work out piece by piece, in place of an array as large as the points. */
#ifndef MANE_FORMATS_DIFFERENCE_H
#define MANE_FORMATS_DIFFERENCE_H

#include "arrays.h"

/* (to - from) * rate */
typedef struct difference {
    const mane_array *from, *to;
    float rate;
} difference;

/* A copy with this in place of its `velocity`. */
const mane_value *with_difference(mane_call *call, const mane_value *geometry, difference motion);

/* `from` is NULL when the geometry carries none. */
difference difference_of(const mane_call *call, const mane_value *geometry);

/* Fills `size` bytes of whole vectors, from `offset` on. `user` is a difference. [any thread] */
void fill_difference(const void *user, size_t offset, size_t size, void *to);

#endif
