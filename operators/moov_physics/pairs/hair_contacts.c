#include "hair_contacts.h"

#include "../space_order.h"

/* Pairs are found this often, with this much to spare (in cm) for what the motion so far does not
 * foretell: about what gravity adds in that time. */
#define SEARCHES_PER_SECOND 72
#define SPARE_DISTANCE 0.1f
#define CHUNK_LEAVES 64
#define RUN_PAIRS 2048
/* A run of few contacts costs little to go over again, which stops strands from creeping. */
#define MAX_SWEEPS 8
#define SWEPT_CONTACTS 256
/* Per second and unit of the coefficient, where friction only damps. */
#define VISCOUS_FRICTION 200.0f

typedef struct found_pairs {
    pair_list list;
    size_t place[MAX_NODES]; /* how many belong to each node, and then where they go */
} found_pairs;

static size_t chunks_of(size_t count, size_t size) {
    return (count + size - 1) / size;
}

bool make_hair_contacts(const simulation *sim, const schedule *plan, hair_contacts *out) {
    size_t count = 0;
    for (size_t i = 0; i < sim->layout.block_count; i++) {
        const strand_block *block = &sim->layout.blocks[i];
        count += (size_t)block->strand_count * (size_t)(block->point_count - 1);
    }
    size_t chunks = chunks_of(chunks_of(count, FAN), CHUNK_LEAVES);
    *out = (hair_contacts){
        .kernels = &PICK_KERNEL(sim->call, contact_kernels),
        .plan = plan,
        .search = {sim, .reach = 2 * sim->settings.hair_contact.radius + SPARE_DISTANCE},
        .segments = mane_scratch(sim->call, count + FAN, sizeof(int32_t)),
        .found = mane_scratch(sim->call, chunks, sizeof(found_pairs))};
    segment_tree *tree = &out->search.tree;
    *tree = (segment_tree){.segments = out->segments, .segment_count = count};
    while (tree->level_count < 2 || count > 1) {
        count = chunks_of(count, FAN);
        tree->node_counts[tree->level_count] = count;
        tree->levels[tree->level_count++] = mane_scratch(sim->call, count, sizeof(box_node));
    }
    if (mane_stopped(sim->call)) {
        return false;
    }
    memset(out->found, 0, chunks * sizeof(found_pairs));
    return true;
}

static bool sort_segments(hair_contacts *all) {
    const simulation *sim = all->search.sim;
    placed_item *items = mane_scratch(sim->call, all->search.tree.segment_count, sizeof *items);
    size_t count = 0;
    for (size_t i = 0; items && i < sim->layout.block_count; i++) {
        const strand_block *block = &sim->layout.blocks[i];
        for (size_t j = 0; j + 1 < (size_t)block->point_count; j++) {
            for (size_t lane = 0; lane < (size_t)block->strand_count; lane++) {
                int32_t slot = slot_of(block, lane, j);
                quad sum = sim->shared.start[slot] + sim->shared.start[slot + BLOCK_WIDTH];
                items[count++] = (placed_item){quad_vector(sum), .item = slot};
            }
        }
    }
    if (!items || !sort_in_space(sim->call, items, count)) {
        return false;
    }
    for (size_t i = 0; count > 0 && i < count + FAN; i++) {
        all->segments[i] = items[i < count ? i : count - 1].item;
    }
    mane_scratch_free(sim->call, items);
    return true;
}

/* Fits a node's boxes around the nodes below. */
static void fit_node(const segment_tree *tree, size_t level, size_t index) {
    box_node *node = &tree->levels[level][index];
    for (size_t at = 0; at < FAN; at++) {
        size_t child = index * FAN + at;
        size_t boxes = child < tree->node_counts[level - 1] ? FAN : 0;
        for (size_t k = 0; k < 6; k++) {
            float low = INFINITY;
            float high = -INFINITY;
            for (size_t i = 0; i < boxes; i++) {
                low = min_float(tree->levels[level - 1][child].low[k / 3][k % 3][i], low);
                high = max_float(tree->levels[level - 1][child].high[k / 3][k % 3][i], high);
            }
            node->low[k / 3][k % 3][at] = low;
            node->high[k / 3][k % 3][at] = high;
        }
    }
}

static void fit_lowest_nodes(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const hair_contacts *all = user;
    const segment_tree *tree = &all->search.tree;
    for (size_t node = begin; node < end; node++) {
        for (size_t leaf = node * FAN; leaf < (node + 1) * FAN && leaf < tree->node_counts[0];
             leaf++) {
            all->kernels->fit_leaf(&all->search, leaf);
        }
        fit_node(tree, 1, node);
    }
}

static void search_leaves(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const hair_contacts *all = user;
    found_pairs *found = &all->found[begin / CHUNK_LEAVES];
    found->list.count = 0;
    for (size_t leaf = begin; leaf < end; leaf++) {
        if (!all->kernels->find_pairs(&all->search, leaf, &found->list)) {
            return;
        }
    }
    memset(found->place, 0, sizeof found->place);
    for (size_t i = 0; i < found->list.count; i++) {
        found->place[node_of(all->plan, found->list.pairs[i])]++;
    }
}

static void place_pairs(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const hair_contacts *all = user;
    for (found_pairs *found = all->found + begin; found < all->found + end; found++) {
        for (size_t i = 0; i < found->list.count; i++) {
            slot_pair pair = found->list.pairs[i];
            all->pairs[found->place[node_of(all->plan, pair)]++] = pair;
        }
    }
}

static bool make_room(hair_contacts *all, size_t count) {
    mane_call *call = all->search.sim->call;
    if (all->runs && count <= all->capacity) {
        return true;
    }
    mane_scratch_free(call, all->pairs);
    mane_scratch_free(call, all->contacts);
    mane_scratch_free(call, all->runs);
    all->capacity = count + count / 4;
    all->pairs = mane_scratch(call, all->capacity, sizeof *all->pairs);
    all->contacts = mane_scratch(call, all->capacity, sizeof *all->contacts);
    all->runs =
        mane_scratch(call, all->capacity / RUN_PAIRS + (size_t)MAX_NODES, sizeof *all->runs);
    return all->pairs && all->contacts && all->runs;
}

/* Gathers the pairs that the chunks found by node, and cuts them into runs. */
static bool schedule_pairs(hair_contacts *all, size_t chunks) {
    size_t total = 0;
    for (size_t chunk = 0; chunk < chunks; chunk++) {
        total += all->found[chunk].list.count;
    }
    if (!make_room(all, total)) {
        return false;
    }
    size_t next = 0;
    size_t run = 0;
    for (size_t node = 0; node < (size_t)MAX_NODES; node++) {
        size_t first = next;
        for (size_t chunk = 0; chunk < chunks; chunk++) {
            size_t count = all->found[chunk].place[node];
            all->found[chunk].place[node] = next;
            next += count;
        }
        for (; first < next; first += RUN_PAIRS) {
            all->runs[run++] =
                (pair_run){first, next - first < RUN_PAIRS ? next - first : RUN_PAIRS, 0};
        }
        all->first_run[node + 1] = run;
    }
    return mane_parallel_for(all->search.sim->call, chunks, 1, place_pairs, all);
}

static bool search_pairs(hair_contacts *all) {
    mane_call *call = all->search.sim->call;
    const segment_tree *tree = &all->search.tree;
    if (!mane_parallel_for(call, tree->node_counts[1], 8, fit_lowest_nodes, all)) {
        return false;
    }
    for (size_t level = 2; level < tree->level_count; level++) {
        for (size_t node = 0; node < tree->node_counts[level]; node++) {
            fit_node(tree, level, node);
        }
    }
    return mane_parallel_for(call, tree->node_counts[0], CHUNK_LEAVES, search_leaves, all) &&
           schedule_pairs(all, chunks_of(tree->node_counts[0], CHUNK_LEAVES));
}

static void measure_runs(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const hair_contacts *all = user;
    for (pair_run *run = all->runs + begin; run < all->runs + end; run++) {
        run->touching = all->kernels->make_contacts(all->search.sim, all->pairs + run->first,
                                                    run->count, all->contacts + run->first);
    }
}

bool find_hair_contacts(hair_contacts *all, int32_t substep) {
    const simulation *sim = all->search.sim;
    int32_t substeps = sim->settings.solver.substeps;
    int32_t interval = (int32_t)ceil(substeps / ceil(SEARCHES_PER_SECOND / sim->call->scene->fps));
    if (substep == 0 && !sort_segments(all)) {
        return false;
    }
    if (substep % interval == 0) {
        all->search.horizon =
            (float)(substeps - substep < interval ? substeps - substep : interval);
        if (!search_pairs(all)) {
            return false;
        }
    }
    return mane_parallel_for(sim->call, all->first_run[(size_t)MAX_NODES], 1, measure_runs, all);
}

/* `viscosity` is the share of the slip that friction takes, or negative for Coulomb's law. */
static inline void solve_contact(hair_contact *contact, quad *move, float friction,
                                 float viscosity) {
    quad *a = move + contact->slots.a;
    quad *b = move + contact->slots.b;
    float s = contact->along[0];
    float t = contact->along[1];
    quad relative = (a[0] + (a[BLOCK_WIDTH] - a[0]) * s) - (b[0] + (b[BLOCK_WIDTH] - b[0]) * t);
    quad unchecked = quad_without_weight(relative - contact->applied);
    float closing = -quad_dot(unchecked, contact->normal);
    float depth = max_float(closing - contact->gap, 0);
    quad slip = unchecked + contact->normal * closing;
    float held = viscosity < 0 ? min_float(friction * depth / sqrtf(quad_dot(slip, slip)), 1)
                               : (depth > 0 ? viscosity : 0);
    quad applied = contact->normal * depth - slip * held;
    quad impulse = (applied - contact->applied) * contact->mass;
    contact->applied = applied;
    a[0] += impulse * ((1 - s) * a[0][3]);
    a[BLOCK_WIDTH] += impulse * (s * a[BLOCK_WIDTH][3]);
    b[0] -= impulse * ((1 - t) * b[0][3]);
    b[BLOCK_WIDTH] -= impulse * (t * b[BLOCK_WIDTH][3]);
}

void solve_hair_contacts(const hair_contacts *all, size_t node) {
    const simulation *sim = all->search.sim;
    float friction = sim->settings.hair_contact.friction;
    float damping = VISCOUS_FRICTION * friction * sim->settings.solver.h;
    float viscosity = sim->settings.hair_contact.coulomb ? -1 : damping / (1 + damping);
    for (size_t run = all->first_run[node]; run < all->first_run[node + 1]; run++) {
        hair_contact *contacts = all->contacts + all->runs[run].first;
        size_t count = all->runs[run].touching;
        for (size_t sweep = 0; sweep < MAX_SWEEPS && sweep * count < SWEPT_CONTACTS; sweep++) {
            for (size_t i = 0; i < count; i++) {
                solve_contact(&contacts[i], sim->shared.move, friction, viscosity);
            }
        }
    }
}

/* Returns how many contacts bear a load, and lists them unless `shown` is NULL. */
static size_t list_contacts(const hair_contacts *all, shown_pair *shown) {
    const simulation *sim = all->search.sim;
    float h = sim->settings.solver.h;
    size_t count = 0;
    for (size_t run = 0; run < all->first_run[(size_t)MAX_NODES]; run++) {
        const hair_contact *contact = all->contacts + all->runs[run].first;
        for (size_t i = 0; i < all->runs[run].touching; i++, contact++) {
            float depth = quad_dot(contact->applied, contact->normal);
            if (depth > 0 && shown) {
                const quad *a = &sim->shared.move[contact->slots.a];
                const quad *b = &sim->shared.move[contact->slots.b];
                float lightest = max_float(max_float(a[0][3], a[BLOCK_WIDTH][3]),
                                           max_float(b[0][3], b[BLOCK_WIDTH][3]));
                float load = depth * contact->mass * lightest / (h * h * STANDARD_GRAVITY);
                shown[count] = (shown_pair){{contact->slots.a, contact->slots.b},
                                            {contact->along[0], contact->along[1]},
                                            min_float(load, 1e30f)};
            }
            count += depth > 0;
        }
    }
    return count;
}

bool store_hair_contacts(const hair_contacts *all, mane_value *state) {
    shown_pair *shown =
        add_shown_pairs(all->search.sim->call, state, "contacts", list_contacts(all, NULL));
    if (shown) {
        list_contacts(all, shown);
    }
    return shown != NULL;
}
