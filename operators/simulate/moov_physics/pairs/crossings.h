/* `prevent_crossing`: the last word on a substep's moves. Contact keeps most strands apart, so few
 * pairs of segments would still meet on their way. Those are found by a search that drops none and
 * a continuous test, and their moves are changed until no pair is left: by pushing them
 * apart, and where that does not settle it, by giving them their common motion as a cluster. */
#ifndef MOOV_CROSSINGS_H
#define MOOV_CROSSINGS_H

#include "clusters.h"
#include "pair_search.h"

typedef struct crossing_filter {
    const simulation *sim;
    pair_search *search;
    clusters clusters;
    struct found_meetings *found; /* for each chunk of leaves */
    bool *changed;                /* for each slot: in the last round */
    uint16_t *due;                /* for each leaf: a bit for each segment that this round tests */
    int32_t round;
    bool forced; /* whether held points have driven strands through each other */
} crossing_filter;

/* Borrows the search of hair contact, for its order of segments. */
bool make_crossing_filter(const simulation *sim, pair_search *search, crossing_filter *out);

/* Changes the shared moves. */
bool filter_crossings(crossing_filter *filter);

#endif
