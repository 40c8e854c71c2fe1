/* The SIMD half of hair contact: finding the segments that may meet, and how they do. A segment
 * goes by the slot of its first point. */
#ifndef MOOV_CONTACT_KERNELS_H
#define MOOV_CONTACT_KERNELS_H

#include "../simulation.h"
#include "common/lanes.h"
#include "schedule.h"

#define FAN 16
#define MAX_LEVELS 9

/* Boxes now and at the horizon, each moving evenly in between. Two are apart throughout if one
 * side of one axis parts them at both times, so hair that moves together costs no more than hair
 * at rest. Absent boxes are inverted. */
typedef struct box_node {
    float low[2][3][FAN], high[2][3][FAN];
} box_node;

/* Box k of node n on one level holds node n * FAN + k on the level below. Level 0 has segments. */
typedef struct segment_tree {
    const int32_t *segments; /* in spatial order, the last repeated to fill its node */
    size_t segment_count, level_count;
    box_node *levels[MAX_LEVELS];
    size_t node_counts[MAX_LEVELS];
} segment_tree;

typedef struct pair_list {
    slot_pair *pairs;
    size_t count, capacity;
} pair_list;

typedef struct contact_search {
    const simulation *sim;
    segment_tree tree;
    float horizon; /* in substeps like the present one */
    float reach;   /* between axes */
} contact_search;

typedef struct hair_contact {
    quad normal;  /* from b to a */
    quad applied; /* the correction so far in this substep */
    slot_pair slots;
    float along[2];
    float gap;  /* at the start of the substep */
    float mass; /* that the correction moves */
} hair_contact;

typedef struct contact_kernels {
    void (*fit_leaf)(const contact_search *search, size_t leaf);
    /* Appends the pairs that a leaf's segments make with later ones. */
    bool (*find_pairs)(const contact_search *search, size_t leaf, pair_list *found);
    /* Returns how many of the pairs touch in this substep. */
    size_t (*make_contacts)(const simulation *sim, const slot_pair *pairs, size_t count,
                            hair_contact *contacts);
} contact_kernels;

DECLARE_KERNEL(const contact_kernels, contact_kernels);

#endif
