/* Whether two edges meet, or a point and a triangle, while their points move on straight lines from
 * time 0 to time 1. */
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

/* A point, and then the corners of a triangle. */
typedef struct moving_face {
    vec3 start[4], move[4];
} moving_face;

/* As for edges. `along` has the weights of the triangle's second and third corners, and the normal
 * points from the triangle to the point. */
bool may_meet_face(const moving_face *face, float clearance, edge_gap *first);

/* At one time. What only touches, or meets at a shared corner, does not count. */
bool edge_pierces(vec3 from, vec3 to, const vec3 face[3]);
bool faces_cross(const vec3 a[3], const vec3 b[3]);

#endif
