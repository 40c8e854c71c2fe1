#include "pair_search.h"

#include "../space_order.h"
#include "colouring.h"

/* In cm, for what neither the motion so far nor gravity foretells. */
#define SPARE_DISTANCE 0.04f
#define LIVELY_LEAF_PAIRS 128
#define CHUNK_LEAVES 32
/* In mean lengths. Longer segments come last, so their many pairs fall to the others to keep. */
#define LONG_SEGMENT 3.0f

typedef struct found_pairs {
    size_t count;
    size_t place[MAX_NODES]; /* how many belong to each node, and then where they go */
    slot_pair pairs[CHUNK_LEAVES * MAX_LEAF_PAIRS];
    uint8_t nodes[CHUNK_LEAVES * MAX_LEAF_PAIRS];
} found_pairs;

static size_t chunks_of(size_t count, size_t size) {
    return (count + size - 1) / size;
}

bool make_pair_search(const simulation *sim, const schedule *plan, pair_search *out) {
    size_t count = 0;
    for (size_t i = 0; i < sim->layout.block_count; i++) {
        const strand_block *block = &sim->layout.blocks[i];
        count += (size_t)block->strand_count * (size_t)(block->point_count - 1);
    }
    float radius = sim->settings.hair_contact.radius;
    size_t chunks = chunks_of(chunks_of(count, FAN), CHUNK_LEAVES);
    *out = (pair_search){.sim = sim,
                         .kernels = &PICK_KERNEL(sim->call, search_kernels),
                         .plan = plan,
                         .tree = {.points = sim->shared.points,
                                  .radius = radius,

                                  .segments = mane_scratch(sim->call, count + FAN, sizeof(int32_t)),
                                  .segment_count = count},
                         .found = mane_scratch(sim->call, chunks, sizeof(found_pairs))};
    segment_tree *tree = &out->tree;
    while (tree->level_count < 2 || count > 1) {
        count = chunks_of(count, FAN);
        tree->node_counts[tree->level_count] = count;
        tree->levels[tree->level_count++] = mane_scratch(sim->call, count, sizeof(box_node));
    }
    return !mane_stopped(sim->call);
}

static float squared_length_of(const shared_point *points, int32_t slot) {
    quad run = points[slot + 1].start - points[slot].start;
    return quad_dot(run, run);
}

static void mark_long_segments(const shared_point *points, placed_item *items, size_t count) {
    float sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += sqrtf(squared_length_of(points, items[i].item));
    }
    float limit = LONG_SEGMENT * sum / (float)count;
    for (size_t i = 0; i < count; i++) {
        items[i].group = squared_length_of(points, items[i].item) > limit * limit;
    }
}

bool order_segments(pair_search *search) {
    const simulation *sim = search->sim;
    placed_item *items = mane_scratch(sim->call, search->tree.segment_count, sizeof *items);
    size_t count = 0;
    for (size_t i = 0; items && i < sim->layout.block_count; i++) {
        const strand_block *block = &sim->layout.blocks[i];
        for (size_t lane = 0; lane < (size_t)block->strand_count; lane++) {
            for (size_t j = 0; j + 1 < (size_t)block->point_count; j++) {
                int32_t slot = slot_of(block, lane, j);
                quad sum = sim->shared.points[slot].start + sim->shared.points[slot + 1].start;
                items[count++] = (placed_item){quad_to_vec3(sum), .item = slot};
            }
        }
    }
    mark_long_segments(sim->shared.points, items, count);
    if (!items || !sort_in_space(sim->call, items, count)) {
        return false;
    }
    for (size_t i = 0; count > 0 && i < count + FAN; i++) {
        search->tree.segments[i] = items[i < count ? i : count - 1].item;
    }
    mane_scratch_free(sim->call, items);
    return true;
}

static void fit_lowest_nodes(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const pair_search *search = user;
    const segment_tree *tree = &search->tree;
    for (size_t node = begin; node < end; node++) {
        bool refitted = false;
        for (size_t leaf = node * FAN; leaf < (node + 1) * FAN && leaf < tree->node_counts[0];
             leaf++) {
            if (!search->stale || search->stale[leaf]) {
                search->kernels->fit_node(tree, 0, leaf);
                refitted = true;
            }
        }
        if (refitted) {
            search->kernels->fit_node(tree, 1, node);
        }
    }
}

static bool fit_tree(pair_search *search, const uint16_t *stale) {
    search->stale = stale;
    const segment_tree *tree = &search->tree;
    if (!mane_parallel_for(search->sim->call, tree->node_counts[1], 8, fit_lowest_nodes, search)) {
        return false;
    }
    for (size_t level = 2; level < tree->level_count; level++) {
        for (size_t node = 0; node < tree->node_counts[level]; node++) {
            search->kernels->fit_node(tree, level, node);
        }
    }
    return true;
}

static void search_leaves(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const pair_search *search = user;
    found_pairs *found = &search->found[begin / CHUNK_LEAVES];
    size_t count = 0;
    for (size_t leaf = begin; leaf < end; leaf++) {
        count += search->kernels->find_pairs(&search->tree, leaf, found->pairs + count);
    }
    found->count = count;
    memset(found->place, 0, sizeof found->place);
    for (size_t i = 0; i < count; i++) {
        size_t node = node_of(search->plan, found->pairs[i]);
        found->nodes[i] = (uint8_t)node;
        found->place[node]++;
    }
}

static void place_pairs(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const pair_search *search = user;
    slot_pair *pairs = search->pairs;
    for (found_pairs *found = search->found + begin; found < search->found + end; found++) {
        for (size_t i = 0, count = found->count; i < count; i++) {
            pairs[found->place[found->nodes[i]]++] = found->pairs[i];
        }
    }
}

static void rank_nodes(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const pair_search *search = user;
    for (size_t node = begin; node < end; node++) {
        slot_pair *pairs = search->pairs + search->first_pair[node];
        rank_pairs(pairs, pairs + search->capacity,
                   search->first_pair[node + 1] - search->first_pair[node]);
    }
}

static bool sort_by_node(pair_search *search, size_t chunks) {
    mane_call *call = search->sim->call;
    size_t total = 0;
    for (size_t node = 0; node < MAX_NODES; node++) {
        for (size_t chunk = 0; node < 2 * search->plan->group_count && chunk < chunks; chunk++) {
            size_t count = search->found[chunk].place[node];
            search->found[chunk].place[node] = total;
            total += count;
        }
        search->first_pair[node + 1] = total;
    }
    if (!search->pairs || total > search->capacity) {
        mane_scratch_free(call, search->pairs);
        search->capacity = roomy(total);
        search->pairs = mane_scratch(call, 2 * search->capacity, sizeof *search->pairs);
    }
    return search->pairs && mane_parallel_for(call, chunks, 2, place_pairs, search);
}

bool search_pairs(pair_search *search, int32_t substeps_ahead, bool calm) {
    size_t leaves = search->tree.node_counts[0];
    const settings *set = &search->sim->settings;
    float horizon = (float)substeps_ahead;
    search->tree.horizon = horizon;
    search->tree.reach = (calm ? 3.0f : 2.0f) * set->hair_contact.radius + SPARE_DISTANCE;
    search->tree.leaf_pairs = calm ? MAX_LEAF_PAIRS : LIVELY_LEAF_PAIRS;
    search->tree.fall = vec3_scale(set->material.gravity,
                                   set->solver.h * set->solver.h * horizon * (horizon - 1) / 2);
    return fit_tree(search, NULL) &&
           mane_parallel_for(search->sim->call, leaves, CHUNK_LEAVES, search_leaves, search) &&
           sort_by_node(search, chunks_of(leaves, CHUNK_LEAVES)) &&
           (!calm || mane_parallel_for(search->sim->call, 2 * search->plan->group_count, 1,
                                       rank_nodes, search));
}

bool fit_to_substep(pair_search *search, float reach, const uint16_t *stale) {
    search->tree.horizon = 1;
    search->tree.fall = (vec3){0};
    search->tree.reach = reach;
    return fit_tree(search, stale);
}
