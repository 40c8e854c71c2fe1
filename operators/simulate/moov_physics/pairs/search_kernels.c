#include "search_kernels.h"

#include "segment_pairs.h"

#include "simd/lanes_compress.h"

#define DISTANCE_BINS 64
#define BINS_IN_REACH 12
#define CANDIDATE_ROOM (SEEN_PER_KEPT * MAX_LEAF_PAIRS + FAN * FAN + MAX_LANES)

typedef struct moving_box {
    float low[2][3], high[2][3];
} moving_box;

typedef struct candidates {
    const pair_visitor *visitor; /* which takes them as they are found; or NULL */
    size_t count;
    int32_t a[CANDIDATE_ROOM], b[CANDIDATE_ROOM];
    int32_t bin[CANDIDATE_ROOM]; /* of their distance */
} candidates;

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
            meet &= (vfloat_load(&node->low[0][axis][at]) <= box->high[0][axis]) |
                    (vfloat_load(&node->low[1][axis][at]) <= box->high[1][axis]);
            meet &= (vfloat_load(&node->high[0][axis][at]) >= box->low[0][axis]) |
                    (vfloat_load(&node->high[1][axis][at]) >= box->low[1][axis]);
        }
        bits |= vint_bits(meet) << at;
    }
    return bits;
}

static void pair_leaves(const segment_tree *tree, size_t leaf, size_t other, candidates *found) {
    size_t present = tree->segment_count - other * FAN;
    uint32_t real = (1u << (present < FAN ? present : FAN)) - 1;
    moving_box whole = box_in(&tree->levels[1][other / FAN], other % FAN);
    const box_node *our_boxes = &tree->levels[0][leaf];
    const box_node *their_boxes = &tree->levels[0][other];
    struct {
        int32_t slot;
        uint32_t meets;
    } rows[FAN];
    size_t row_count = 0;
    uint32_t wanted = found->visitor ? found->visitor->segments : ~0u;
    for (uint32_t ours = boxes_meeting(our_boxes, &whole) & wanted; ours; ours &= ours - 1) {
        size_t own = (size_t)__builtin_ctz(ours);
        moving_box box = box_in(our_boxes, own);
        uint32_t meets = boxes_meeting(their_boxes, &box) & real;
        rows[row_count].slot = tree->segments[leaf * FAN + own];
        /* Within the leaf, a pair falls to its first wanted segment. */
        rows[row_count++].meets = other == leaf ? meets & (~1u << own | ~wanted) : meets;
    }
    const int32_t *their_slots = &tree->segments[other * FAN];
    size_t count = found->count;
    for (size_t row = 0; row < row_count; row++) {
#pragma GCC unroll 4
        for (size_t at = 0; at < FAN; at += LANES) {
            chosen_lanes chosen = choose_lanes(rows[row].meets >> at & first_lanes(LANES));
            vint_store(found->a + count, vint_all(rows[row].slot));
            append_ints(found->b + count, vint_load(their_slots + at), chosen);
            count += chosen.count;
        }
    }
    found->count = count;
}

static void hand_over(const segment_tree *tree, candidates *seen);

static void descend(const segment_tree *tree, size_t leaf, const moving_box *box, size_t level,
                    size_t node, candidates *found) {
    size_t own = leaf >> 4 * (level - 1);
    uint32_t children = boxes_meeting(&tree->levels[level][node], box);
    bool later_only = !found->visitor || found->visitor->later_only;
    children &= later_only && own / FAN == node ? ~0u << own % FAN : ~0u;
    for (; children && found->count < SEEN_PER_KEPT * tree->leaf_pairs; children &= children - 1) {
        size_t child = node * FAN + (size_t)__builtin_ctz(children);
        if (child >= tree->node_counts[level - 1]) {
            return;
        }
        if (level == 1) {
            pair_leaves(tree, leaf, child, found);
            if (found->visitor && found->count >= SEEN_PER_KEPT * tree->leaf_pairs) {
                hand_over(tree, found);
            }
        } else {
            descend(tree, leaf, box, level - 1, child, found);
        }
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
                      candidates *seen) {
    seen->visitor = visitor;
    seen->count = 0;
    moving_box box = box_in(&tree->levels[1][leaf / FAN], leaf % FAN);
    descend(tree, leaf, &box, tree->level_count - 1, 0, seen);
}

static size_t find_pairs(const segment_tree *tree, size_t leaf, slot_pair pairs[MAX_LEAF_PAIRS]) {
    candidates seen;
    candidates near;
    look_from(tree, leaf, NULL, &seen);
    sift(tree, &seen, &near);
    if (near.count > tree->leaf_pairs) {
        keep_nearest(&near, tree->leaf_pairs);
    }
    for (size_t i = 0; i < near.count; i++) {
        pairs[i] = (slot_pair){near.a[i], near.b[i]};
    }
    return near.count;
}

static void hand_over(const segment_tree *tree, candidates *seen) {
    candidates near;
    sift(tree, seen, &near);
    for (size_t i = 0; i < near.count; i++) {
        seen->visitor->visit(seen->visitor->user, (slot_pair){near.a[i], near.b[i]});
    }
    seen->count = 0;
}

static void visit_pairs(const segment_tree *tree, size_t leaf, const pair_visitor *visitor) {
    candidates seen;
    look_from(tree, leaf, visitor, &seen);
    hand_over(tree, &seen);
}

const search_kernels KERNEL(search_kernels) = {fit_node, find_pairs, visit_pairs};
