#include "schedule.h"

#include <string.h>

/* Smaller groups leave more constraints between groups. */
#define LEAST_GROUP_BLOCKS 6

typedef struct level {
    void (*solve)(void *user, size_t node);
    void *user;
    size_t first_node;
} level;

bool make_schedule(mane_call *call, const layout *blocks, schedule *out) {
    uint8_t *leaves = mane_scratch(call, blocks->row_count, 1);
    size_t groups = 1;
    while (groups < MAX_GROUPS && 2 * groups * LEAST_GROUP_BLOCKS <= blocks->block_count) {
        groups *= 2;
    }
    for (size_t i = 0; leaves && i < blocks->block_count; i++) {
        memset(leaves + blocks->blocks[i].first_row,
               (int)(groups + i * groups / blocks->block_count),
               (size_t)blocks->blocks[i].point_count);
    }
    *out = (schedule){groups, leaves};
    return leaves != NULL;
}

static void run_nodes(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const level *job = user;
    for (size_t i = begin; i < end; i++) {
        job->solve(job->user, job->first_node + i);
    }
}

bool run_schedule(mane_call *call, const schedule *plan, void (*solve)(void *user, size_t node),
                  void *user) {
    for (size_t width = plan->group_count; width > 1; width /= 2) {
        level job = {solve, user, width};
        if (!mane_parallel_for(call, width, 1, run_nodes, &job)) {
            return false;
        }
    }
    solve(user, 1);
    return true;
}
