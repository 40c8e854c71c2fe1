#include "search_kernels.h"

#include "segment_pairs.h"

#include "simd/lanes_compress.h"

#define DISTANCE_BINS 64
#define BINS_IN_REACH 12
#define WAITING_ROOM 64
#define CANDIDATE_ROOM (SEEN_PER_KEPT * MAX_LEAF_PAIRS + FAN * FAN + MAX_LANES)

typedef struct moving_box {
    float low[2][3], high[2][3];
} moving_box;

typedef struct candidates {
    size_t count;
    int32_t a[CANDIDATE_ROOM], b[CANDIDATE_ROOM];
    int32_t bin[CANDIDATE_ROOM]; /* of their distance */
} candidates;

/* The search for the pairs of one leaf. */
typedef struct leaf_search {
    size_t leaf;
    moving_box box;
    uint32_t wanted;             /* a bit for each of its segments */
    const pair_visitor *visitor; /* which takes them as they are found; or NULL */
    size_t other_count;
    int32_t others[WAITING_ROOM]; /* leaves that its box meets, and that wait to be paired */
    candidates seen;
} leaf_search;

/* ---- Fitting --------------------------------------------------------------------------------- */

LANE_INLINE void store_bounds(box_node *node, size_t time, size_t at, vvec3 a, vvec3 b, vec3 pad) {
    vvec3 low = vvec3_sub(vvec3_min(a, b), vvec3_all(pad));
    vvec3 high = vvec3_add(vvec3_max(a, b), vvec3_all(pad));
    vfloat_store(&node->low[time][0][at], low.x);
    vfloat_store(&node->low[time][1][at], low.y);
    vfloat_store(&node->low[time][2][at], low.z);
    vfloat_store(&node->high[time][0][at], high.x);
    vfloat_store(&node->high[time][1][at], high.y);
    vfloat_store(&node->high[time][2][at], high.z);
}

LANE_INLINE vvec3 at_horizon(const segment_tree *tree, const segments *side, size_t end) {
    return vvec3_add_scaled(vquat_vector(side->start[end]), vquat_vector(side->move[end]),
                            vfloat_all(tree->horizon));
}

static void fit_leaf(const segment_tree *tree, size_t leaf) {
    box_node *node = &tree->levels[0][leaf];
    vec3 pad = {tree->reach / 2, tree->reach / 2, tree->reach / 2};
    vec3 fall = vec3_max(tree->fall, vec3_scale(tree->fall, -1));
    for (size_t at = 0; at < FAN; at += LANES) {
        segments side;
        gather_segments(tree->points, &tree->segments[leaf * FAN + at], &side);
        store_bounds(node, 0, at, vquat_vector(side.start[0]), vquat_vector(side.start[1]), pad);
        store_bounds(node, 1, at, at_horizon(tree, &side, 0), at_horizon(tree, &side, 1),
                     vec3_add_scaled(pad, fall, 0.5f));
    }
}

/* The least of a row of bounds, or with a sign of -1 the greatest. */
static float extreme_of(const float row[FAN], float sign) {
    quad least = quad_all(INFINITY);
    for (size_t at = 0; at < FAN; at += 4) {
        least = quad_min(quad_load(row + at) * sign, least);
    }
    return sign * min_float(min_float(least[0], least[1]), min_float(least[2], least[3]));
}

static void fit_node(const segment_tree *tree, size_t level, size_t index) {
    if (level == 0) {
        fit_leaf(tree, index);
        return;
    }
    box_node *node = &tree->levels[level][index];
    for (size_t at = 0; at < FAN; at++) {
        size_t child = index * FAN + at;
        const box_node *below =
            child < tree->node_counts[level - 1] ? &tree->levels[level - 1][child] : NULL;
        for (size_t k = 0; k < 6; k++) {
            node->low[k / 3][k % 3][at] =
                below ? extreme_of(below->low[k / 3][k % 3], 1) : INFINITY;
            node->high[k / 3][k % 3][at] =
                below ? extreme_of(below->high[k / 3][k % 3], -1) : -INFINITY;
        }
    }
}

/* ---- Boxes that meet ------------------------------------------------------------------------- */

LANE_INLINE moving_box box_in(const box_node *node, size_t at) {
    moving_box box;
#pragma GCC unroll 6
    for (size_t k = 0; k < 6; k++) {
        box.low[k / 3][k % 3] = node->low[k / 3][k % 3][at];
        box.high[k / 3][k % 3] = node->high[k / 3][k % 3][at];
    }
    return box;
}

/* A bit for each of the node's boxes that may meet this one. */
LANE_INLINE uint32_t boxes_meeting(const box_node *node, const moving_box *box) {
    uint32_t bits = 0;
#pragma GCC unroll 4
    for (size_t at = 0; at < FAN; at += LANES) {
        vint meet = vint_all(-1);
#pragma GCC unroll 3
        for (size_t axis = 0; axis < 3; axis++) {
            vfloat above = vfloat_min(vfloat_load(&node->low[1][axis][at]) - box->high[1][axis],
                                      vfloat_load(&node->low[0][axis][at]) - box->high[0][axis]);
            vfloat below = vfloat_min(box->low[1][axis] - vfloat_load(&node->high[1][axis][at]),
                                      box->low[0][axis] - vfloat_load(&node->high[0][axis][at]));
            meet &= vfloat_max(above, below) <= 0;
        }
        bits |= vint_bits(meet) << at;
    }
    return bits;
}

/* Appends `first` + k for each of a node's bits k, and returns how many. */
LANE_INLINE size_t append_numbers(int32_t *to, size_t first, uint32_t bits) {
    size_t count = 0;
#pragma GCC unroll 4
    for (size_t at = 0; at < FAN; at += LANES) {
        chosen_lanes chosen = choose_lanes(bits >> at & first_lanes(LANES));
        append_ints(to + count, lane_numbers() + (int32_t)(first + at), chosen);
        count += chosen.count;
    }
    return count;
}

/* A row is one of our segments and a leaf that it may meet, as that leaf * FAN + the segment. */
static size_t list_rows(const segment_tree *tree, const leaf_search *search, int32_t *rows) {
    const box_node *our_boxes = &tree->levels[0][search->leaf];
    size_t count = 0;
    for (size_t i = 0; i < search->other_count; i++) {
        size_t other = (size_t)search->others[i];
        moving_box whole = box_in(&tree->levels[1][other / FAN], other % FAN);
        count += append_numbers(rows + count, other * FAN,
                                boxes_meeting(our_boxes, &whole) & search->wanted);
    }
    return count;
}

/* Keeps the rows whose segment meets any of the leaf's, and gives each a bit for those. */
static size_t test_rows(const segment_tree *tree, const leaf_search *search, size_t count,
                        int32_t *rows, uint32_t *meetings) {
    const box_node *leaves = tree->levels[0];
    size_t leaf = search->leaf;
    uint32_t wanted = search->wanted;
    size_t last = tree->segment_count / FAN;
    uint32_t in_last = (1u << tree->segment_count % FAN) - 1;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t row = (uint32_t)rows[i];
        moving_box box = box_in(&leaves[leaf], row % FAN);
        uint32_t meets = boxes_meeting(&leaves[row / FAN], &box);
        meets &= in_last | -(uint32_t)(row / FAN != last);
        /* Within the leaf, a pair falls to its first wanted segment. */
        meets &= ~1u << row % FAN | ~wanted | -(uint32_t)(row / FAN != leaf);
        rows[kept] = (int32_t)row;
        meetings[kept] = meets;
        kept += meets != 0;
    }
    return kept;
}

static void hand_over(const segment_tree *tree, leaf_search *search);

static bool has_seen_enough(const segment_tree *tree, const leaf_search *search) {
    return search->seen.count >= SEEN_PER_KEPT * tree->leaf_pairs;
}

/* Pairs our segments with those of the waiting leaves. Each step is one long loop over all of
 * them, since the processor cannot foresee where short ones end. It has not yet seen enough,
 * and stops only between two leaves. */
static void pair_leaves(const segment_tree *tree, leaf_search *search) {
    int32_t rows[WAITING_ROOM * FAN + MAX_LANES];
    uint32_t meetings[WAITING_ROOM * FAN];
    size_t row_count = test_rows(tree, search, list_rows(tree, search, rows), rows, meetings);
    search->other_count = 0;
    const int32_t *slots = tree->segments;
    const int32_t *our_slots = slots + search->leaf * FAN;
    size_t enough = SEEN_PER_KEPT * tree->leaf_pairs;
    candidates *seen = &search->seen;
    size_t count = seen->count;
    for (size_t i = 0; i < row_count; i++) {
        size_t row = (size_t)rows[i];
        if (count >= enough && (size_t)rows[i - 1] / FAN != row / FAN) {
            if (!search->visitor) {
                break;
            }
            seen->count = count;
            hand_over(tree, search);
            count = 0;
        }
#pragma GCC unroll 4
        for (size_t at = 0; at < FAN; at += LANES) {
            chosen_lanes chosen = choose_lanes(meetings[i] >> at & first_lanes(LANES));
            vint_store(seen->a + count, vint_all(our_slots[row % FAN]));
            append_ints(seen->b + count, vint_load(slots + row / FAN * FAN + at), chosen);
            count += chosen.count;
        }
    }
    seen->count = count;
    if (search->visitor) {
        hand_over(tree, search);
    }
}

static void descend(const segment_tree *tree, leaf_search *search, size_t level, size_t node) {
    size_t own = search->leaf >> 4 * (level - 1);
    size_t present = tree->node_counts[level - 1] - node * FAN;
    uint32_t children = boxes_meeting(&tree->levels[level][node], &search->box) &
                        ((1u << (present < FAN ? present : FAN)) - 1);
    bool later_only = !search->visitor || search->visitor->later_only;
    children &= later_only && own / FAN == node ? ~0u << own % FAN : ~0u;
    if (level == 1) {
        search->other_count +=
            append_numbers(search->others + search->other_count, node * FAN, children);
        if (search->other_count > WAITING_ROOM - FAN) {
            pair_leaves(tree, search);
        }
        return;
    }
    for (; children && !has_seen_enough(tree, search); children &= children - 1) {
        descend(tree, search, level - 1, node * FAN + (size_t)__builtin_ctz(children));
    }
}

/* ---- Segments that come near ----------------------------------------------------------------- */

/* Within one strand, segments always touch those that are a few radii along from them. */
LANE_INLINE vint are_neighbours(const segment_pairs *pair, vint slots_apart, float radius) {
    vfloat points_apart = pair->side[0].start[0].w - pair->side[1].start[0].w;
    vfloat between = vfloat_abs(points_apart) - 1;
    return (slots_apart == vint_from_floats(points_apart)) &
           ~(between * between * pair->side[0].squared_length > 16 * radius * radius);
}

/* The gap along `apart` at the horizon, times the length of `apart`. */
LANE_INLINE vfloat later_gap(const segment_tree *tree, const segment_pairs *pair) {
    return vfloat_min(vvec3_dot(pair->apart, at_horizon(tree, &pair->side[0], 0)),
                      vvec3_dot(pair->apart, at_horizon(tree, &pair->side[0], 1))) -
           vfloat_max(vvec3_dot(pair->apart, at_horizon(tree, &pair->side[1], 0)),
                      vvec3_dot(pair->apart, at_horizon(tree, &pair->side[1], 1))) -
           vfloat_abs(vvec3_dot(pair->apart, vvec3_all(tree->fall)));
}

/* Drops the pairs that a plane still parts at the horizon. */
LANE_INLINE void keep_near_pairs(const segment_tree *tree, const segment_pairs *pair,
                                 const candidates *seen, size_t at, candidates *near) {
    vint a = vint_load(seen->a + at);
    vint b = vint_load(seen->b + at);
    vint meets =
        (pair->distance < tree->reach) | (later_gap(tree, pair) < tree->reach * pair->distance);
    chosen_lanes chosen =
        choose_lanes(vint_bits(meets & ~are_neighbours(pair, a - b, tree->radius)) &
                     first_lanes(seen->count - at));
    vfloat bin = vfloat_clamp(pair->distance * (BINS_IN_REACH / tree->reach), 0, DISTANCE_BINS - 1);
    size_t kept = near->count;
    append_ints(near->a + kept, vint_select(a < b, a, b), chosen);
    append_ints(near->b + kept, vint_select(a < b, b, a), chosen);
    append_ints(near->bin + kept, vint_from_floats(bin), chosen);
    near->count = kept + chosen.count;
}

static void sift(const segment_tree *shared_tree, candidates *seen, candidates *near) {
    vint_store(seen->a + seen->count, (vint){0});
    vint_store(seen->b + seen->count, (vint){0});
    const segment_tree tree = *shared_tree;
    near->count = 0;
    for (size_t at = 0; at < seen->count; at += BATCH_PAIRS) {
        segment_pairs batch[BATCH_VECTORS];
        size_t vectors = batch_vectors(seen->count - at);
        measure_pairs(tree.points, (const int32_t *[]){seen->a + at, seen->b + at}, vectors, 0,
                      batch);
        for (size_t v = 0; v < vectors; v++) {
            keep_near_pairs(&tree, &batch[v], seen, at + v * LANES, near);
        }
    }
}

static void keep_nearest(candidates *near, size_t room) {
    uint32_t in_bin[DISTANCE_BINS] = {0};
    for (size_t i = 0; i < near->count; i++) {
        in_bin[near->bin[i]]++;
    }
    int32_t last_bin = 0;
    for (; in_bin[last_bin] < room; last_bin++) {
        room -= in_bin[last_bin];
    }
    size_t kept = 0;
    for (size_t i = 0; i < near->count; i++) {
        bool last = (near->bin[i] == last_bin) & (room > 0);
        room -= last;
        near->a[kept] = near->a[i];
        near->b[kept] = near->b[i];
        kept += (near->bin[i] < last_bin) | last;
    }
    near->count = kept;
}

static void look_from(const segment_tree *tree, size_t leaf, const pair_visitor *visitor,
                      leaf_search *search) {
    search->leaf = leaf;
    search->box = box_in(&tree->levels[1][leaf / FAN], leaf % FAN);
    search->wanted = visitor ? visitor->segments : ~0u;
    search->visitor = visitor;
    search->other_count = search->seen.count = 0;
    descend(tree, search, tree->level_count - 1, 0);
    pair_leaves(tree, search);
}

static size_t find_pairs(const segment_tree *tree, size_t leaf, slot_pair pairs[MAX_LEAF_PAIRS]) {
    leaf_search search;
    candidates near;
    look_from(tree, leaf, NULL, &search);
    sift(tree, &search.seen, &near);
    if (near.count > tree->leaf_pairs) {
        keep_nearest(&near, tree->leaf_pairs);
    }
    for (size_t i = 0; i < near.count; i++) {
        pairs[i] = (slot_pair){near.a[i], near.b[i]};
    }
    return near.count;
}

static void hand_over(const segment_tree *tree, leaf_search *search) {
    candidates near;
    sift(tree, &search->seen, &near);
    for (size_t i = 0; i < near.count; i++) {
        search->visitor->visit(search->visitor->user, (slot_pair){near.a[i], near.b[i]});
    }
    search->seen.count = 0;
}

static void visit_pairs(const segment_tree *tree, size_t leaf, const pair_visitor *visitor) {
    leaf_search search;
    look_from(tree, leaf, visitor, &search);
}

const search_kernels KERNEL(search_kernels) = {fit_node, find_pairs, visit_pairs};
