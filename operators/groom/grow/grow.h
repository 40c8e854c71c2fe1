#ifndef MANE_GROW_H
#define MANE_GROW_H

#include "simd/lanes.h"
#include "strands/strand_amounts.h"
#include "strands/strands.h"

typedef struct growing {
    const vec3 *roots;
    const quat *frames; /* or NULL */
    const int32_t *ids;
    vec3 up;
    mapped_param length;
    per_strand length_random;
    int32_t seed;
} growing;

DECLARE_KERNEL(strand_kernel, grow_strands);

#endif
