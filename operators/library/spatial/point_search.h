/* k-nearest-neighbour and radius queries on points. Ties in distance are broken by index, so
 * results are exactly those of a brute-force search. */
#ifndef MANE_SPATIAL_POINT_SEARCH_H
#define MANE_SPATIAL_POINT_SEARCH_H

#include "mane/plugin.h"
#include "math/vec.h"

/* Lives in scratch memory, and may be searched from any number of threads. */
typedef struct point_search {
    size_t count;
    uint32_t leaf_level;
    struct search_node *nodes;
    struct search_entry *entries;
    const int32_t *groups;
} point_search;

typedef struct point_query {
    vec3 at;
    float radius;  /* inclusive; INFINITY for no limit */
    int32_t group; /* only points of this group are found, if the search was built with groups */
    bool (*accept)(const void *user, int32_t index); /* a further filter, or NULL */
    const void *user;
} point_query;

typedef struct neighbour {
    float distance_squared;
    int32_t index;
} neighbour;

/* Copies the points. `groups` has one number for each and must outlive the search, or is NULL. */
bool build_point_search(mane_call *call, const vec3 *points, const int32_t *groups, size_t count,
                        point_search *out);

void free_point_search(mane_call *call, point_search *search);

/* Stores up to `wanted` points, nearest first, and returns how many. */
size_t find_nearest_points(const point_search *search, const point_query *query, size_t wanted,
                           neighbour *found);

/* Calls `visit` for each point that the query admits, in an order fixed by points and query. */
void visit_points(const point_search *search, const point_query *query,
                  void (*visit)(void *user, neighbour point), void *user);

#endif
