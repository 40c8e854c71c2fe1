/* The two halves of clear_strands(): a kernel that finds the strands that may touch a mesh, and the
 * walk along each of those. */
#ifndef MANE_COLLIDE_KERNEL_H
#define MANE_COLLIDE_KERNEL_H

#include "collide/clear_strands.h"
#include "collide/shelters.h"
#include "simd/lanes.h"

typedef struct clearing_memory {
    shelter table[1 << SHELTER_BITS];
    shelters known[]; /* for each obstacle */
} clearing_memory;

DECLARE_KERNEL(strand_kernel, clear_tile);

void clear_strand(const clearing *job, shelters *known, size_t strand, const vec3 *P, size_t count,
                  vec3 *result);

#endif
