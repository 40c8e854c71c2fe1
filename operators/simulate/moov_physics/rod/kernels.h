/* The entry points of the rod kernels. Each works on one block, in memory that the caller lends it
 * from `begin` to `end`, and in a workspace that is its own for the call. */
#ifndef MOOV_ROD_KERNELS_H
#define MOOV_ROD_KERNELS_H

#include "../simulation.h"
#include "simd/lanes.h"

/* After each stage but the last, strands can act on each other through the shared points. */
typedef enum substep_stage {
    STAGE_PREDICT, /* then bonds and ties */
    STAGE_SOLVE,   /* then hair contact */
    STAGE_COLLIDE, /* then `prevent_crossing` */
    STAGE_SETTLE,
    STAGE_COUNT
} substep_stage;

typedef struct rod_kernels {
    size_t (*memory_size)(const simulation *sim, size_t block);
    size_t (*workspace_size)(size_t point_count);
    /* A whole frame, for strands that do not act on each other; with no substeps, only its ends. */
    void (*advance)(const simulation *sim, size_t block, int32_t substeps, void *memory,
                    void *workspace);

    /* The same in parts. Stages are numbered through the frame, STAGE_COUNT to a substep. */
    void (*begin)(const simulation *sim, size_t block, void *memory);
    void (*run_stages)(void *memory, void *workspace, int32_t first, int32_t end);
    void (*end)(void *memory);
} rod_kernels;

DECLARE_KERNEL(const rod_kernels, rod_kernels);

#endif
