/* Gauss-Seidel on many threads, with one result. Blocks are split into groups, which are the
 * leaves of a binary tree, and a constraint belongs to the lowest node that holds both its strands.
 * The nodes of one level share no point, so they run side by side, and the levels in turn. Blocks
 * are in spatial order, so most constraints are in the leaves. */
#ifndef MOOV_SCHEDULE_H
#define MOOV_SCHEDULE_H

#include "../layout.h"

#define MAX_GROUPS 64
#define MAX_NODES ((size_t)2 * MAX_GROUPS)

typedef struct slot_pair {
    int32_t a, b;
} slot_pair;

/* A capacity that stays the same from frame to frame, so that the host can recycle the memory. */
static inline size_t roomy(size_t count) {
    return (size_t)2 << (63 - __builtin_clzll(count | 1));
}

/* Node 1 is the root, and node n has the children 2n and 2n + 1. */
typedef struct schedule {
    size_t group_count;
    const uint8_t *leaf_of_row;
    size_t first_row[MAX_GROUPS + 1]; /* of each group */
} schedule;

bool make_schedule(mane_call *call, const layout *blocks, schedule *out);

static inline size_t node_of(const schedule *plan, slot_pair pair) {
    unsigned a = plan->leaf_of_row[pair.a / BLOCK_WIDTH];
    unsigned b = plan->leaf_of_row[pair.b / BLOCK_WIDTH];
    return a >> (31 - __builtin_clz((a ^ b) << 1 | 1));
}

/* Calls `solve` for every node, from the leaves up. */
bool run_schedule(mane_call *call, const schedule *plan, void (*solve)(void *user, size_t node),
                  void *user);

#endif
