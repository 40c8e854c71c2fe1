/* Hair that was pushed aside starts the next frame from there, not from its groomed path. So it
 * stays on its side of an obstacle that sweeps through that path, and comes back gradually. */
#ifndef MANE_RESOLVE_COLLISIONS_MEMORY_H
#define MANE_RESOLVE_COLLISIONS_MEMORY_H

#include "simd/lanes.h"
#include "strands/strands.h"

/* A push is how far a point was moved, in its strand's root frame. */
typedef struct push_job {
    strand_pass pass;
    const vec3 *pushes[2]; /* to blend; the second may be NULL */
    float weights[2];
} push_job;

/* The pass's curves are the cleared ones. */
typedef struct record_job {
    strand_pass pass;
    const vec3 *groomed;
    vec3 *pushes;
} record_job;

DECLARE_KERNEL(strand_kernel, apply_pushes);
DECLARE_KERNEL(strand_kernel, record_pushes);

#endif
