/* At the two ends of a frame a rod only waits for memory, and in between it hardly uses any. So
 * each substep asks for a little of what this block will write and the thread's next will read. */
#ifndef MOOV_ROD_FETCH_H
#define MOOV_ROD_FETCH_H

#include "rod.h"

#define plan_fetches KERNEL(plan_fetches)
#define fetch_strands KERNEL(fetch_strands)

#define CACHE_LINE ((size_t)64)
#define ROW_LINES_A_SUBSTEP 3

/* For rods that take all their substeps at once. */
void plan_fetches(rod *rods);

/* A substep's share of the input and the results. */
void fetch_strands(const rod *rods, int32_t substep);

/* A substep's share of one row of the state, which is not the tip's. */
LANE_INLINE void fetch_row(const rod *rods, size_t row) {
    size_t first = (size_t)rods->substep * ROW_LINES_A_SUBSTEP * CACHE_LINE;
    for (size_t k = 0; k < rods->fetched_count; k++) {
        stored_rows rows = rods->fetched[k];
        if (first < rows.size) {
#pragma GCC unroll 3
            for (size_t line = 0; line < ROW_LINES_A_SUBSTEP; line++) {
                __builtin_prefetch(rows.first + row * rows.size + first + line * CACHE_LINE, 0, 2);
            }
        }
    }
}

#endif
