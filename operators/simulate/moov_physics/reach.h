/* Where the hair can be during one frame, in scene units. A held strand keeps its length, so it
 * stays within that of its root's path, whatever pins or pushes it. A strand that is free, stretchy
 * or scripted can be anywhere. */
#ifndef MOOV_REACH_H
#define MOOV_REACH_H

#include "math/bounds.h"

#include <stdbool.h>
#include <stdint.h>

struct simulation;
struct mane_value;

/* All within `radius` of the box. */
typedef struct reach {
    bounds roots;
    float radius;
} reach;

typedef struct hair_reach {
    reach all;
    reach *blocks;
    size_t block_count;
} hair_reach;

bool find_reach(const struct simulation *sim, const struct mane_value *before, hair_reach *out);

/* Whether any block could reach the box with strands `scale` times as long. */
bool reaches(const hair_reach *hair, bounds box, float scale);

/* Sets the flags of the blocks that can reach the box, and leaves the others. */
void mark_reaching_blocks(const hair_reach *hair, bounds box, bool *flags);

#endif
