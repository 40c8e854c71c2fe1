#include "schedule.h"

#include <string.h>

/* Smaller groups leave more constraints between groups. */
#define LEAST_GROUP_BLOCKS 6
#define TASKS_PER_THREAD ((size_t)4)

typedef struct level {
    void (*solve)(void *user, size_t node);
    void *user;
    size_t first_node;
    size_t end_node; /* the nodes from here on have been solved */
} level;

bool make_schedule(mane_call *call, const layout *blocks, schedule *out) {
    uint8_t *leaves = mane_scratch(call, blocks->row_count, 1);
    size_t groups = 1;
    while (groups < MAX_GROUPS && 2 * groups * LEAST_GROUP_BLOCKS <= blocks->block_count) {
        groups *= 2;
    }
    *out = (schedule){.group_count = groups, .leaf_of_row = leaves};
    for (size_t i = 0; leaves && i < blocks->block_count; i++) {
        const strand_block *block = &blocks->blocks[i];
        size_t group = i * groups / blocks->block_count;
        memset(leaves + block->first_row, (int)(groups + group), (size_t)block->point_count);
        out->first_row[group + 1] = (size_t)block->first_row + (size_t)block->point_count;
    }
    return leaves != NULL;
}

static void run_subtree(const level *job, size_t node) {
    if (2 * node < job->end_node) {
        run_subtree(job, 2 * node);
        run_subtree(job, 2 * node + 1);
    }
    job->solve(job->user, node);
}

static void run_nodes(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const level *job = user;
    for (size_t i = begin; i < end; i++) {
        run_subtree(job, job->first_node + i);
    }
}

bool run_schedule(mane_call *call, const schedule *plan, void (*solve)(void *user, size_t node),
                  void *user) {
    /* Where there are nodes to spare, each takes those below it along, while they are in the cache.
     * That changes no result. */
    size_t width = plan->group_count;
    while (width >= 2 * TASKS_PER_THREAD * call->thread_count) {
        width /= 2;
    }
    for (size_t end = 2 * plan->group_count; width > 0; end = width, width /= 2) {
        level job = {solve, user, width, end};
        if (!mane_parallel_for(call, width, 1, run_nodes, &job)) {
            return false;
        }
    }
    return true;
}
