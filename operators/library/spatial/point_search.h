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
    const vec3 *normals;          /* or NULL */
    struct search_patch *patches; /* with them, one for each node */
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

/* For points on a surface: gives each its normal, for find_facing_points(). They must outlive the
 * search. */
bool add_search_normals(mane_call *call, point_search *search, const vec3 *normals);

void free_point_search(mane_call *call, point_search *search);

/* Stores up to `wanted` points, nearest first, and returns how many. */
size_t find_nearest_points(const point_search *search, const point_query *query, size_t wanted,
                           neighbour *found);

/* The same among the points whose normal's dot product with `facing` is above `least`. It stays
 * quick where the surface is distant or faces away. */
size_t find_facing_points(const point_search *search, const point_query *query, vec3 facing,
                          float least, size_t wanted, neighbour *found);

enum { BUNDLE_SIZE = MANE_MAX_LANES, MOST_BUNDLED_POINTS = 9 };

/* Queries that are likely to lie close together, as consecutive roots do. */
typedef struct query_bundle {
    size_t count;
    size_t wanted; /* from 1 to MOST_BUNDLED_POINTS */
    point_query queries[BUNDLE_SIZE];
    bool faces; /* they are for find_facing_points(), with these: */
    vec3 facing[BUNDLE_SIZE];
    float least_facing;
    /* The answers. */
    size_t found_counts[BUNDLE_SIZE];
    neighbour found[BUNDLE_SIZE][MOST_BUNDLED_POINTS];
} query_bundle;

/* Gives the answers of single queries, several times as fast. */
void search_bundle(const mane_call *call, const point_search *search, query_bundle *bundle);

/* Calls `visit` for each point that the query admits, in an order fixed by points and query. */
void visit_points(const point_search *search, const point_query *query,
                  void (*visit)(void *user, neighbour point), void *user);

#endif
