/* Finds the pairs of segments that may meet within the next few substeps, through a tree over the
 * segments in spatial order, and sorts them by the nodes of the schedule. */
#ifndef MOOV_PAIR_SEARCH_H
#define MOOV_PAIR_SEARCH_H

#include "../simulation.h"
#include "search_kernels.h"

typedef struct pair_search {
    const simulation *sim;
    const search_kernels *kernels;
    const schedule *plan;
    segment_tree tree;
    const uint16_t *stale;     /* not zero for the leaves that are being fitted; NULL for all */
    struct found_pairs *found; /* for each chunk of leaves */

    slot_pair *pairs; /* followed by as much room again, for sorting */
    size_t capacity;
    size_t first_pair[MAX_NODES + 1];
} pair_search;

bool make_pair_search(const simulation *sim, const schedule *plan, pair_search *out);

/* Both look at the shared points. One order serves for a frame's searches. In `calm` hair a
 * pair that came and went would show, so the search is wider, and pairs are ranked. */
bool order_segments(pair_search *search);
bool search_pairs(pair_search *search, int32_t substeps_ahead, bool calm);

/* Fits the `stale` leaves to the present moves alone, for `visit_pairs`. */
bool fit_to_substep(pair_search *search, float reach, const uint16_t *stale);

#endif
