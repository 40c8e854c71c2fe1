/* bvh_closest_between() for a point in each lane, with the same answers. For kernels, whose file
 * should call it in one place.
 *
 * One search is a chain of short steps, each waiting for the last and ending in a branch that
 * cannot be foreseen. Here all searches step together. A visit, of one point to one node or leaf,
 * takes four lanes, and lists of visits are worked through without a branch. Each point first goes
 * down the nearest boxes to a leaf, which leaves few of the others within reach. */
#ifndef MANE_SPATIAL_BVH_LANES_H
#define MANE_SPATIAL_BVH_LANES_H

#include "simd/lanes_compress.h"
#include "spatial/bvh.h"
#include "spatial/nearest_on_triangle.h"

#include <float.h>

typedef struct bvh_queries {
    const bvh *from, *to; /* which may be one tree */
    vvec3 point;
    vfloat blend, radius;
    vint lanes; /* that are asked about */
} bvh_queries;

/* Where none is `found`, the triangle is 0 and the rest is junk. */
typedef struct bvh_hits {
    vint found, triangle;
    vvec3 weights, point;
    vfloat distance_squared;
} bvh_hits;

/* Reorders each group of four lanes. */
#define QUAD_ORDER(at, a, b, c, d) (at) + (a), (at) + (b), (at) + (c), (at) + (d)
#if LANES == 16
#define WITHIN_QUADS(v, ...)                                                                       \
    __builtin_shufflevector(v, v, QUAD_ORDER(0, __VA_ARGS__), QUAD_ORDER(4, __VA_ARGS__),          \
                            QUAD_ORDER(8, __VA_ARGS__), QUAD_ORDER(12, __VA_ARGS__))
#elif LANES == 8
#define WITHIN_QUADS(v, ...)                                                                       \
    __builtin_shufflevector(v, v, QUAD_ORDER(0, __VA_ARGS__), QUAD_ORDER(4, __VA_ARGS__))
#else
#define WITHIN_QUADS(v, ...) __builtin_shufflevector(v, v, __VA_ARGS__)
#endif

/* A visit is a node's `child` times LANES, plus the point's lane. That numbers 2^27 leaves,
 * which are over 20 GB. */
#define LANE_BITS (LANES == 16 ? 4 : LANES == 8 ? 3 : 2)
#define VISITS_AT_ONCE ((size_t)2 * LANES)
/* A way down passes three boxes on each level. */
#define PASSED_ROOM ((size_t)(3 * BVH_DEEPEST + 1) * LANES)
#define VISIT_ROOM (PASSED_ROOM + (size_t)BVH_DEEPEST * BVH_WIDTH * VISITS_AT_ONCE)

typedef struct lane_search {
    const bvh *from, *to;
    quad points[LANES]; /* with the squared distance beyond which a box is of no use */
    quad blends[LANES];
    /* The bits of the squared distance above the triangle's number: the least is the answer. */
    uint64_t best[LANES];
    uint32_t places[LANES]; /* of that triangle: its leaf times four, plus its slot */
    size_t node_count, leaf_count, passed_count;
    int32_t nodes[VISIT_ROOM], leaves[PASSED_ROOM + (BVH_WIDTH + 1) * VISITS_AT_ONCE];
    int32_t passed[PASSED_ROOM];
    float passed_squared[PASSED_ROOM];
} lane_search;

/* As many visits as fill a vector. */
typedef struct visit_group {
    size_t lane_at[LANES], item_at[LANES]; /* in floats, as load_blocks() takes them */
    vvec3 point;
    vfloat limit, blend;
} visit_group;

LANE_INLINE void load_visits(const lane_search *search, const int32_t *visits, bool leaves,
                             bool moves, visit_group *out) {
    EACH_LANE
    for (size_t k = 0; k < QUADS_PER_VECTOR; k++) {
        int32_t child = visits[k] >> LANE_BITS;
        out->lane_at[4 * k] = 4 * (size_t)(visits[k] & (LANES - 1));
        out->item_at[4 * k] = leaves ? (size_t)~child * (sizeof(bvh_leaf) / sizeof(float))
                                     : (size_t)child * (sizeof(bvh_node) / sizeof(float));
    }
    vfloat points = load_blocks((const float *)search->points, out->lane_at);
    out->point = (vvec3){WITHIN_QUADS(points, 0, 0, 0, 0), WITHIN_QUADS(points, 1, 1, 1, 1),
                         WITHIN_QUADS(points, 2, 2, 2, 2)};
    out->limit = WITHIN_QUADS(points, 3, 3, 3, 3);
    out->blend = moves ? load_blocks((const float *)search->blends, out->lane_at) : (vfloat){0};
}

/* The rows are those of the first node or leaf of each tree. */
LANE_INLINE vvec3 visited_vectors(const visit_group *group, const float (*from)[BVH_WIDTH],
                                  const float (*to)[BVH_WIDTH], bool moves) {
    const size_t *at = group->item_at;
    vvec3 early = {load_blocks(from[0], at), load_blocks(from[1], at), load_blocks(from[2], at)};
    if (!moves) {
        return early;
    }
    vvec3 late = {load_blocks(to[0], at), load_blocks(to[1], at), load_blocks(to[2], at)};
    return vvec3_lerp(early, late, group->blend);
}

LANE_INLINE vfloat least_of_quads(vfloat v) {
    v = vfloat_min(v, WITHIN_QUADS(v, 1, 0, 3, 2));
    return vfloat_min(v, WITHIN_QUADS(v, 2, 3, 0, 1));
}

/* The visits that follow from those to nodes. */
typedef struct child_visits {
    vint visits;
    vfloat squared;
    uint32_t in_reach, are_leaves;
} child_visits;

LANE_INLINE child_visits visit_nodes(const lane_search *search, const int32_t *visits, size_t left,
                                     bool moves) {
    const bvh_node *from = search->from->nodes;
    const bvh_node *to = search->to->nodes;
    visit_group group;
    load_visits(search, visits, false, moves, &group);
    vvec3 below = vvec3_sub(visited_vectors(&group, from->low, to->low, moves), group.point);
    vvec3 above = vvec3_sub(group.point, visited_vectors(&group, from->high, to->high, moves));
    vvec3 gap = vvec3_max((vvec3){0}, vvec3_max(below, above));
    vfloat squared = vvec3_dot(gap, gap);
    vint children = (vint)load_blocks((const float *)from->child, group.item_at);
    vint lanes = {0};
    EACH_LANE
    for (size_t k = 0; k < QUADS_PER_VECTOR; k++) {
        lanes = vint_select(lane_numbers() >> 2 >= (int32_t)k, vint_all(visits[k]), lanes);
    }
    return (child_visits){children * LANES | (lanes & (LANES - 1)), squared,
                          vint_bits(squared <= group.limit) & first_lanes(4 * left),
                          vint_bits(children < 0)};
}

LANE_INLINE void append_visits(int32_t *list, size_t *count, vint visits, uint32_t bits) {
    chosen_lanes chosen = choose_lanes(bits);
    append_ints(list + *count, visits, chosen);
    *count += chosen.count;
}

/* Takes the last visits to nodes off their list. With `nearest_only`, the other children are
 * `passed`. */
LANE_INLINE void go_down(lane_search *search, bool nearest_only, bool moves) {
    size_t count = search->node_count < VISITS_AT_ONCE ? search->node_count : VISITS_AT_ONCE;
    size_t nodes = search->node_count - count;
    size_t leaves = search->leaf_count;
    size_t passed = search->passed_count;
    int32_t visits[VISITS_AT_ONCE];
    for (size_t at = 0; at < VISITS_AT_ONCE; at += LANES) {
        vint_store(visits + at, vint_load(search->nodes + nodes + at) &
                                    (lane_numbers() + (int32_t)at < (int32_t)count));
    }
    for (size_t at = 0; at < count; at += QUADS_PER_VECTOR) {
        child_visits next = visit_nodes(search, visits + at, count - at, moves);
        uint32_t taken = next.in_reach;
        if (nearest_only) {
            /* The slot's number in the last bits leaves no ties. */
            vint size = (vint)vfloat_min(next.squared + FLT_MIN, vfloat_all(FLT_MAX));
            vfloat rank = (vfloat)((size & ~3) | (lane_numbers() & 3));
            taken &= vint_bits(rank == least_of_quads(rank));
            chosen_lanes others = choose_lanes(next.in_reach & ~taken);
            append_ints(search->passed + passed, next.visits, others);
            append_floats(search->passed_squared + passed, next.squared, others);
            passed += others.count;
        }
        append_visits(search->nodes, &nodes, next.visits, taken & ~next.are_leaves);
        append_visits(search->leaves, &leaves, next.visits, taken & next.are_leaves);
    }
    search->node_count = nodes;
    search->leaf_count = leaves;
    search->passed_count = passed;
}

LANE_INLINE uint64_t answer_key(float squared, int32_t triangle_index) {
    uint32_t bits = 0;
    memcpy(&bits, &squared, sizeof bits);
    return (uint64_t)bits << 32 | (uint32_t)triangle_index;
}

/* Of equally near triangles a leaf has the lowest first. NaN's bits exceed any distance's. */
LANE_INLINE void visit_leaves_of(lane_search *search, const int32_t *visits, bool moves) {
    const bvh_leaf *from = search->from->leaves;
    const bvh_leaf *to = search->to->leaves;
    visit_group group;
    load_visits(search, visits, true, moves, &group);
    vvec3 corners[3];
#pragma GCC unroll 3
    for (size_t k = 0; k < 3; k++) {
        corners[k] =
            vvec3_sub(visited_vectors(&group, from->corner[k], to->corner[k], moves), group.point);
    }
    vfloat squared = nearest_on_triangle(corners[0], corners[1], corners[2]).distance_squared;
    uint32_t nearest =
        vint_bits(squared == least_of_quads(vfloat_min(squared, vfloat_all(INFINITY))));
    EACH_LANE
    for (size_t k = 0; k < QUADS_PER_VECTOR; k++) {
        size_t lane = group.lane_at[4 * k] / 4;
        uint32_t leaf = (uint32_t) ~(visits[k] >> LANE_BITS);
        uint32_t slot = (uint32_t)__builtin_ctz(nearest >> 4 * k | 8);
        uint64_t key = answer_key(squared[4 * k + slot], from[leaf].triangle[slot]);
        uint64_t best = search->best[lane];
        uint32_t nearer = -(uint32_t)(key < best);
        search->places[lane] ^= (search->places[lane] ^ (leaf * BVH_WIDTH + slot)) & nearer;
        search->best[lane] = key < best ? key : best;
    }
}

LANE_INLINE vfloat best_squared(const lane_search *search) {
    vint bits = {0};
    EACH_LANE
    for (size_t lane = 0; lane < LANES; lane++) {
        bits[lane] = (int32_t)(search->best[lane] >> 32);
    }
    return (vfloat)bits;
}

/* The limit is finite, which leaves out a node's absent children. */
LANE_INLINE void set_limits(lane_search *search, vvec3 point, vfloat squared) {
    vfloat limit = vfloat_min(vfloat_all(FLT_MAX), squared * BVH_ROUNDING_ALLOWANCE);
    lanes_to_quads((vquat){point.x, point.y, point.z, limit}, search->points);
}

LANE_INLINE void visit_listed_leaves(lane_search *search, bool moves) {
    size_t count = search->leaf_count;
    vint_store(search->leaves + count, vint_all(search->leaves[count - 1]));
    for (size_t at = 0; at < count; at += QUADS_PER_VECTOR) {
        visit_leaves_of(search, search->leaves + at, moves);
    }
    search->leaf_count = 0;
}

LANE_INLINE void take_up_passed(lane_search *search) {
    size_t nodes = 0;
    size_t leaves = 0;
    for (size_t i = 0; i < search->passed_count; i++) {
        int32_t visit = search->passed[i];
        bool in_reach = search->passed_squared[i] <= search->points[visit & (LANES - 1)][3];
        search->nodes[nodes] = search->leaves[leaves] = visit;
        nodes += in_reach & (visit >= 0);
        leaves += in_reach & (visit < 0);
    }
    search->node_count = nodes;
    search->leaf_count = leaves;
}

LANE_INLINE void start_lane_search(const bvh_queries *asked, lane_search *search) {
    vfloat squared = asked->radius * asked->radius;
    search->from = asked->from;
    search->to = asked->to;
    set_limits(search, asked->point, squared);
    lanes_to_quads((vquat){asked->blend, asked->blend, asked->blend, asked->blend}, search->blends);
    for (size_t lane = 0; lane < LANES; lane++) {
        search->best[lane] = answer_key(squared[lane], INT32_MAX);
        search->places[lane] = 0;
    }
    search->node_count = search->leaf_count = search->passed_count = 0;
    append_visits(search->nodes, &search->node_count, lane_numbers(), vint_bits(asked->lanes));
}

/* `moves` is a compile-time constant, so a static mesh pays nothing for interpolation. */
LANE_INLINE void run_lane_search(lane_search *search, vvec3 point, bool moves) {
    for (bool first = true; search->node_count + search->leaf_count > 0; first = false) {
        while (first && search->node_count > 0) {
            go_down(search, true, moves);
        }
        while (search->node_count > 0 && search->leaf_count < VISITS_AT_ONCE) {
            go_down(search, false, moves);
        }
        if (search->leaf_count > 0) {
            visit_listed_leaves(search, moves);
            set_limits(search, point, best_squared(search));
        }
        if (first) {
            take_up_passed(search);
        }
    }
}

LANE_INLINE void gather_corners(const bvh *tree, const uint32_t *places, vvec3 corners[3]) {
    float rows[9][LANES];
    for (size_t lane = 0; lane < LANES; lane++) {
        const bvh_leaf *leaf = &tree->leaves[places[lane] / BVH_WIDTH];
#pragma GCC unroll 9
        for (size_t row = 0; row < 9; row++) {
            rows[row][lane] = leaf->corner[row / 3][row % 3][places[lane] % BVH_WIDTH];
        }
    }
    memcpy(corners, rows, sizeof rows);
}

LANE_INLINE void describe_hits(const bvh_queries *asked, const lane_search *search, bvh_hits *out) {
    vvec3 corners[3];
    gather_corners(asked->from, search->places, corners);
    if (asked->from != asked->to) {
        vvec3 later[3];
        gather_corners(asked->to, search->places, later);
        for (size_t k = 0; k < 3; k++) {
            corners[k] = vvec3_lerp(corners[k], later[k], asked->blend);
        }
    }
    triangle_point near = nearest_on_triangle(vvec3_sub(corners[0], asked->point),
                                              vvec3_sub(corners[1], asked->point),
                                              vvec3_sub(corners[2], asked->point));
    vint triangles = {0};
    EACH_LANE
    for (size_t lane = 0; lane < LANES; lane++) {
        triangles[lane] = (int32_t)(search->best[lane] & INT32_MAX);
    }
    out->found = triangles != INT32_MAX;
    out->triangle = triangles & out->found;
    out->distance_squared = near.distance_squared;
    out->weights = (vvec3){vfloat_max(1 - near.u - near.v, (vfloat){0}), near.u, near.v};
    out->point = vvec3_add_scaled((vvec3){0}, corners[0], out->weights.x);
    out->point = vvec3_add_scaled(out->point, corners[1], near.u);
    out->point = vvec3_add_scaled(out->point, corners[2], near.v);
}

/* Returns whether any lane found a point. If none did, `out` may not be set. */
LANE_INLINE bool bvh_closest_in_lanes(const bvh_queries *asked, bvh_hits *out) {
    if (asked->from->node_count == 0 || !vint_any(asked->lanes)) {
        return false;
    }
    lane_search search;
    start_lane_search(asked, &search);
    if (asked->from == asked->to) {
        run_lane_search(&search, asked->point, false);
    } else {
        run_lane_search(&search, asked->point, true);
    }
    describe_hits(asked, &search, out);
    return vint_any(out->found);
}

#endif
