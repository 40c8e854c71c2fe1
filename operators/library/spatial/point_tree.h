/* The tree of point_search.c, for its kernel. */
#ifndef MANE_SPATIAL_POINT_TREE_H
#define MANE_SPATIAL_POINT_TREE_H

#include "simd/lanes.h"
#include "spatial/point_search.h"

#define MAX_LEVELS 32

typedef struct search_node {
    vec3 low, high;
    uint64_t group_bits;
} search_node;

typedef struct search_entry {
    vec3 at;
    int32_t index;
} search_entry;

static inline uint64_t group_bit(int32_t group) {
    return (uint64_t)1 << ((uint32_t)group % 64);
}

static inline size_t share_start(const point_search *search, uint32_t level, size_t share) {
    return (size_t)(((uint64_t)share * search->count) >> level);
}

/* Answers as many queries as there are lanes, from `first` on, in one walk. Gives up and returns
 * false when they lie too far apart, or too far from the points, to gain by that. */
typedef bool packet_search_fn(const point_search *search, query_bundle *bundle, size_t first);
DECLARE_KERNEL(packet_search_fn, search_packet);

#endif
