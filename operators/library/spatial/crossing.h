/* Whether two edges meet while their ends move on straight lines, from time 0 to time 1. */
#ifndef MANE_SPATIAL_CROSSING_H
#define MANE_SPATIAL_CROSSING_H

#include "math/vec.h"

typedef struct moving_edges {
    vec3 start[2][2], move[2][2]; /* by edge, and then by end */
} moving_edges;

/* Where two edges are nearest. */
typedef struct edge_gap {
    float time, distance;
    float along[2];
    vec3 normal; /* from the second edge to the first; zero where they touch */
} edge_gap;

edge_gap gap_between_edges(const moving_edges *edges, float time);

/* False proves that the edges stay at least half of `clearance` apart throughout. True gives a time
 * up to which they do: there they are nearer than `clearance`, or graze too closely to tell. */
bool edges_may_meet(const moving_edges *edges, float clearance, edge_gap *first);

#endif
