#include "fetch.h"

#define STRANDS_A_SUBSTEP 2

/* Threads take blocks in turn. NULL unless this is the block's last vector of strands. */
static const strand_block *likely_next_block(const rod *rods) {
    const layout *blocks = &rods->sim->layout;
    size_t next = rods->block_index + rods->sim->call->thread_count;
    return rods->first_lane + LANES == BLOCK_WIDTH && next < blocks->block_count &&
                   (size_t)blocks->blocks[next].point_count >= rods->count
               ? &blocks->blocks[next]
               : NULL;
}

static void plan_rows(rod *rods, const strand_block *block, const void *rows, size_t size) {
    if (block && rows) {
        rods->fetched[rods->fetched_count++] =
            (stored_rows){(const char *)rows + (size_t)block->first_row * size, size};
    }
}

void plan_fetches(rod *rods) {
    const strand_block *written = rods->first_lane == 0 ? rods->block : NULL;
    const strand_block *read = likely_next_block(rods);
    plan_rows(rods, written, rods->sim->motion, sizeof(stored_motion));
    plan_rows(rods, read, rods->sim->motion_before, sizeof(stored_motion));
    if (rods->obstacle_count > 0) {
        plan_rows(rods, written, rods->obstacles[0]->touches, sizeof(stored_touch));
        plan_rows(rods, read, rods->obstacles[0]->touches_before, sizeof(stored_touch));
    }
}

LANE_INLINE void fetch_bytes(const void *first, size_t size) {
    for (size_t at = 0; at < size; at += CACHE_LINE) {
        __builtin_prefetch((const char *)first + at, 0, 2);
    }
}

void fetch_strands(const rod *rods, int32_t substep) {
    const simulation *sim = rods->sim;
    size_t first = (size_t)substep * STRANDS_A_SUBSTEP;
    size_t end = first + STRANDS_A_SUBSTEP;
    for (size_t lane = first; lane < end && lane < LANES; lane++) {
        size_t root = rods->first_point[lane];
        fetch_bytes(sim->result.P + root, rods->count * sizeof(vec3));
        fetch_bytes(sim->result.velocity + root, rods->count * sizeof(vec3));
        fetch_bytes(sim->result.strain + root, rods->count * sizeof(float));
    }
    const strand_block *next = likely_next_block(rods);
    for (size_t lane = first; next && lane < end && lane < BLOCK_WIDTH; lane++) {
        int32_t root = sim->hair.offsets[next->strand[lane]];
        fetch_bytes(sim->hair.P + root, rods->count * sizeof(vec3));
    }
}
