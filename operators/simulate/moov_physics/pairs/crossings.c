#include "crossings.h"

#include "spatial/crossing.h"

/* In radii: how near the axes of strands may come. Contact keeps them 2 apart where it can. */
#define CLEARANCE 0.2f
/* In cm. Segments that held points have forced this near have no side left to keep. */
#define CROSSED 1e-5f
#define PUSHING_ROUNDS 16
/* In cm. A push on one point of a finely sampled strand would crumple it. */
#define PUSHED_LENGTH 1.0f
#define CHUNK_LEAVES 8
#define CHUNK_MEETINGS 256

typedef struct found_meetings {
    const crossing_filter *filter;
    size_t count;
    bool overflowed, forced;
    slot_pair pairs[CHUNK_MEETINGS];
} found_meetings;

static size_t chunk_count(const crossing_filter *filter) {
    return (filter->search->tree.node_counts[0] + CHUNK_LEAVES - 1) / CHUNK_LEAVES;
}

bool make_crossing_filter(const simulation *sim, pair_search *search, crossing_filter *out) {
    *out = (crossing_filter){
        .sim = sim,
        .search = search,
        .changed = mane_scratch(sim->call, slot_count(&sim->layout), sizeof(bool)),
        .due = mane_scratch(sim->call, search->tree.node_counts[0], sizeof(uint16_t))};
    out->found = mane_scratch(sim->call, chunk_count(out), sizeof *out->found);
    return make_clusters(sim, &out->clusters);
}

/* ---- One pair -------------------------------------------------------------------------------- */

static int32_t end_slot(slot_pair pair, size_t k) {
    return (k / 2 ? pair.b : pair.a) + (int32_t)(k % 2);
}

static moving_edges edges_of(const shared_point *points, slot_pair pair) {
    moving_edges edges;
    for (size_t k = 0; k < 4; k++) {
        edges.start[k / 2][k % 2] = quad_to_vec3(points[end_slot(pair, k)].start);
        edges.move[k / 2][k % 2] = quad_to_vec3(points[end_slot(pair, k)].move);
    }
    return edges;
}

/* Zero for a pair that is free to cross. */
static float clearance_of(const simulation *sim, slot_pair pair) {
    moving_edges groomed = edges_of(sim->shared.groomed, pair);
    float at_rest = gap_between_edges(&groomed, 0).distance;
    return at_rest < CROSSED_AT_REST
               ? 0
               : min_float(CLEARANCE * sim->settings.hair_contact.radius, at_rest / 2);
}

/* A pair may not end within its clearance, nor come within half of it on the way. One that is
 * within it already goes by its present distance, so gaps cannot dwindle to nothing. */
static bool comes_too_near(const moving_edges *edges, float clearance, edge_gap *where) {
    float kept = min_float(clearance, gap_between_edges(edges, 0).distance);
    if (!(kept > CROSSED)) {
        return false;
    }
    if (edges_may_meet(edges, kept / 2, where)) {
        return true;
    }
    *where = gap_between_edges(edges, 1);
    return where->distance < kept;
}

/* The points of a strand that take a push, less and less with their distance from its middle. */
typedef struct pushed_part {
    int32_t segment, first, last;
    float along, reach; /* in points */
} pushed_part;

static pushed_part part_around(const simulation *sim, int32_t segment, float along) {
    const shared_point *groomed = sim->shared.groomed + segment;
    quad run = groomed[1].start - groomed[0].start;
    int32_t count = block_of(&sim->layout, segment)->point_count;
    float reach = clamp_float(PUSHED_LENGTH / sqrtf(quad_dot(run, run)), 1, (float)count);
    int32_t root = segment - (int32_t)sim->shared.points[segment].start[3];
    int32_t first = segment + 1 - (int32_t)ceilf(reach);
    int32_t last = segment + (int32_t)ceilf(reach);
    return (pushed_part){segment, first > root ? first : root,
                         last < root + count ? last : root + count - 1, along, reach};
}

static float share_of_push(pushed_part part, int32_t slot) {
    float away = fabsf((float)(slot - part.segment) - part.along);
    return max_float(1 - away / part.reach, 0) / part.reach;
}

/* So that the places where they meet end twice the clearance apart. */
static void push_apart(crossing_filter *filter, slot_pair pair, edge_gap gap, float clearance) {
    shared_point *points = filter->sim->shared.points;
    pushed_part parts[] = {part_around(filter->sim, pair.a, gap.along[0]),
                           part_around(filter->sim, pair.b, gap.along[1])};
    quad normals[] = {quad_from_vec3(gap.normal), -quad_from_vec3(gap.normal)};
    float apart = 0;
    float give = 0;
    float lightest = 0;
    for (size_t k = 0; k < 4; k++) {
        const shared_point *end = &points[end_slot(pair, k)];
        float weight = k % 2 ? gap.along[k / 2] : 1 - gap.along[k / 2];
        apart += weight * quad_dot(end->start - points[pair.a].start + end->move, normals[k / 2]);
        give += weight * share_of_push(parts[k / 2], end_slot(pair, k)) * end->move[3];
        lightest = max_float(lightest, end->move[3] / parts[k / 2].reach);
    }
    /* Next to a held point, the free one would be levered far. */
    float impulse = max_float(2 * clearance - apart, clearance / 2) / max_float(give, lightest / 4);
    for (size_t side = 0; side < 2; side++) {
        for (int32_t slot = parts[side].first; slot <= parts[side].last; slot++) {
            quad *move = &points[slot].move;
            float share = share_of_push(parts[side], slot) * (*move)[3];
            *move += normals[side] * (impulse * share);
            filter->changed[slot] |= share > 0;
        }
    }
}

static void resolve_pair(crossing_filter *filter, slot_pair pair) {
    if (filter->round >= PUSHING_ROUNDS) {
        for (size_t k = 1; k < 4; k++) {
            join_points(&filter->clusters, pair.a, end_slot(pair, k));
        }
        return;
    }
    moving_edges edges = edges_of(filter->sim->shared.points, pair);
    float clearance = clearance_of(filter->sim, pair);
    edge_gap gap;
    /* An earlier push may have cleared it. */
    if (comes_too_near(&edges, clearance, &gap)) {
        push_apart(filter, pair, gap, clearance);
    }
}

/* ---- All pairs ------------------------------------------------------------------------------- */

static bool has_changed(const crossing_filter *filter, int32_t segment) {
    return filter->changed[segment] || filter->changed[segment + 1];
}

/* Whether nothing more can be done for it. */
static bool is_bound(const crossing_filter *filter, slot_pair pair) {
    bool held = true;
    bool joined = true;
    for (size_t k = 0; k < 4; k++) {
        held &= filter->sim->shared.points[end_slot(pair, k)].move[3] == 0;
        joined &= are_joined(&filter->clusters, pair.a, end_slot(pair, k));
    }
    return held || joined;
}

static void test_pair(void *user, slot_pair pair) {
    found_meetings *found = user;
    const crossing_filter *filter = found->filter;
    moving_edges edges = edges_of(filter->sim->shared.points, pair);
    edge_gap gap;
    /* The first test is the quicker, and clears most. */
    if (!edges_may_meet(&edges, 2 * filter->search->tree.reach, &gap) ||
        !comes_too_near(&edges, clearance_of(filter->sim, pair), &gap)) {
        return;
    }
    if (is_bound(filter, pair)) {
        found->forced |= edges_may_meet(&edges, CROSSED, &gap);
    } else if (found->count < CHUNK_MEETINGS) {
        found->pairs[found->count++] = pair;
    } else {
        found->overflowed = true;
    }
}

static void search_chunk(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const crossing_filter *filter = user;
    found_meetings *found = &filter->found[begin / CHUNK_LEAVES];
    found->filter = filter;
    found->count = 0;
    found->forced = false;
    for (size_t leaf = begin; leaf < end; leaf++) {
        found->overflowed = false;
        if (filter->due[leaf]) {
            pair_visitor visitor = {test_pair, found, filter->due[leaf],
                                    .later_only = filter->round == 0};
            filter->search->kernels->visit_pairs(&filter->search->tree, leaf, &visitor);
        }
        filter->due[leaf] = found->overflowed ? filter->due[leaf] : 0;
    }
}

static void note_changed_leaves(crossing_filter *filter) {
    const segment_tree *tree = &filter->search->tree;
    for (size_t i = 0; i < tree->segment_count; i++) {
        filter->due[i / FAN] |= (uint16_t)(has_changed(filter, tree->segments[i]) << i % FAN);
    }
}

/* Returns how many pairs there were. */
static size_t resolve_round(crossing_filter *filter) {
    memset(filter->changed, 0, slot_count(&filter->sim->layout) * sizeof(bool));
    size_t count = 0;
    for (size_t chunk = 0; chunk < chunk_count(filter); chunk++) {
        const found_meetings *found = &filter->found[chunk];
        for (size_t i = 0; i < found->count; i++) {
            resolve_pair(filter, found->pairs[i]);
        }
        count += found->count;
        filter->forced |= found->forced;
    }
    move_clusters(&filter->clusters, filter->changed);
    return count;
}

/* It ends, because each of the later rounds joins clusters. */
bool filter_crossings(crossing_filter *filter) {
    const simulation *sim = filter->sim;
    size_t leaves = filter->search->tree.node_counts[0];
    memset(filter->due, 0xff, leaves * sizeof *filter->due);
    part_clusters(&filter->clusters);
    for (filter->round = 0;; filter->round++) {
        if (!fit_to_substep(filter->search, CLEARANCE * sim->settings.hair_contact.radius,
                            filter->due) ||
            !mane_parallel_for(sim->call, leaves, CHUNK_LEAVES, search_chunk, filter)) {
            return false;
        }
        if (resolve_round(filter) == 0) {
            return true;
        }
        note_changed_leaves(filter);
    }
}
