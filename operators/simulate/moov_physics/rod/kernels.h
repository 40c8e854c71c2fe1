/* The entry points of the rod kernels. Each works on one block, in memory that the caller lends it
 * from `begin` to `end`, and in a workspace that is its own for the call. */
#ifndef MOOV_ROD_KERNELS_H
#define MOOV_ROD_KERNELS_H

#include "../simulation.h"
#include "simd/lanes.h"

typedef struct rod_kernels {
    size_t (*memory_size)(const simulation *sim, size_t block);
    size_t (*workspace_size)(size_t point_count);
    /* A whole frame, for strands that do not act on each other; with no substeps, only its ends. */
    void (*advance)(const simulation *sim, size_t block, int32_t substeps, void *memory,
                    void *workspace);

    /* The same in parts. `solve` leaves the substep in the shared points, and `collide` takes it
     * back from there. Under `prevent_crossing`, it goes there once more before `settle`. */
    void (*begin)(const simulation *sim, size_t block, void *memory);
    void (*solve)(void *memory, void *workspace, int32_t substep);
    void (*collide)(void *memory);
    void (*settle)(void *memory);
    void (*end)(void *memory);
} rod_kernels;

DECLARE_KERNEL(const rod_kernels, rod_kernels);

#endif
