/* The SIMD half of the search for segments that may meet. */
#ifndef MOOV_SEARCH_KERNELS_H
#define MOOV_SEARCH_KERNELS_H

#include "../shared_points.h"
#include "schedule.h"

#define FAN 16
#define MAX_LEVELS 9
/* Where locks crash together, every segment may meet every other. So that this does not cost the
 * square of their number, a leaf keeps only its nearest pairs, and looks at a multiple of that. */
#define MAX_LEAF_PAIRS 256
#define SEEN_PER_KEPT 8

/* Boxes now and at the horizon, each moving evenly in between. Two are apart throughout if one
 * side of one axis parts them at both times, so hair that moves together costs no more than hair
 * at rest. Absent boxes are inverted. */
typedef struct box_node {
    float low[2][3][FAN], high[2][3][FAN];
} box_node;

/* Box k of node n on one level holds node n * FAN + k on the level below. Level 0 has segments. */
typedef struct segment_tree {
    const shared_point *points;
    float radius;      /* of a strand */
    float reach;       /* between axes */
    float horizon;     /* in substeps like the present one */
    vec3 fall;         /* what gravity may add to a move by then */
    size_t leaf_pairs; /* the most that a leaf keeps */
    int32_t *segments; /* in spatial order, the last repeated to fill its node */
    size_t segment_count, level_count;
    box_node *levels[MAX_LEVELS];
    size_t node_counts[MAX_LEVELS];
} segment_tree;

typedef struct pair_visitor {
    void (*visit)(void *user, slot_pair pair);
    void *user;
    uint32_t segments; /* a bit for each of the leaf's that it wants */
    bool later_only;   /* or with earlier leaves as well */
} pair_visitor;

typedef struct search_kernels {
    void (*fit_node)(const segment_tree *tree, size_t level, size_t node);
    /* The pairs that a leaf's segments make with later ones, the lower slot first. */
    size_t (*find_pairs)(const segment_tree *tree, size_t leaf, slot_pair pairs[MAX_LEAF_PAIRS]);
    /* The same with no limit. */
    void (*visit_pairs)(const segment_tree *tree, size_t leaf, const pair_visitor *visitor);
} search_kernels;

DECLARE_KERNEL(const search_kernels, search_kernels);

#endif
