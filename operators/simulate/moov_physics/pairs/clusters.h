/* Points that move as one body for a substep, because nothing gentler kept their segments apart.
 * A cluster moves by an affine map, under which no two of its segments can cross. It turns as the
 * held points do, so that a cluster can include roots on a turning head. */
#ifndef MOOV_CLUSTERS_H
#define MOOV_CLUSTERS_H

#include "../simulation.h"

typedef struct clusters {
    const simulation *sim;
    struct cluster_member *members; /* for each slot */
    int32_t *joined;                /* the slots that are in a cluster */
    size_t count;
    bool fitted;
    quad gradient[3]; /* how the held points' move changes along each axis */
} clusters;

bool make_clusters(const simulation *sim, clusters *out);

/* Leaves every point alone again. */
void part_clusters(clusters *all);

void join_points(clusters *all, int32_t a, int32_t b);
bool are_joined(const clusters *all, int32_t a, int32_t b);

/* Gives the clusters that have grown their common motion, and marks their slots in `changed`. */
void move_clusters(clusters *all, bool *changed);

#endif
