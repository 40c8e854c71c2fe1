/* Finds what hangs together in a mesh: points in one place, and the sets of a union-find. */
#ifndef MANE_VALUES_WELDING_H
#define MANE_VALUES_WELDING_H

#include "values/geometry.h"

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* For each point, the first that is in the same place. In scratch memory. */
int32_t *weld_points(mane_call *call, const mesh_view *mesh);

/* Each item alone in its set, in scratch memory. */
int32_t *make_sets(mane_call *call, size_t count);

static inline int32_t set_of(int32_t *parent, int32_t item) {
    while (parent[item] != item) {
        parent[item] = parent[parent[item]];
        item = parent[item];
    }
    return item;
}

static inline void join_sets(int32_t *parent, int32_t a, int32_t b) {
    int32_t root = set_of(parent, a);
    parent[root] = set_of(parent, b);
}

#endif
