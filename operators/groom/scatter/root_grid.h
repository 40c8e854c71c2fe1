/* A hash grid that measures the distance to the nearest of the roots added so far. */
#ifndef MANE_SCATTER_ROOT_GRID_H
#define MANE_SCATTER_ROOT_GRID_H

#include "mane/plugin.h"
#include "math/vec.h"

/* Lives in scratch memory. Any number of threads may search it while none changes it. */
typedef struct root_grid {
    struct root_bucket *buckets; /* the hash table, and then those that have filled up */
    size_t table_size, bucket_count;
    float cells_per_unit;
} root_grid;

/* Makes room for a table of up to `largest_table` buckets, and `most_roots` in all. */
bool allocate_root_grid(mane_call *call, size_t largest_table, size_t most_roots, root_grid *out);

/* Empties the grid. `table_size` is a power of two. */
void reset_root_grid(root_grid *grid, size_t table_size, float cell_size);

void add_to_root_grid(root_grid *grid, vec3 root);

/* Prefetches the bucket that adding or searching at this position reads first. */
void prefetch_root_cell(const root_grid *grid, vec3 at);

/* Both return the squared distance to the nearest root, or `limit` if that is less. The first looks
 * only in the place's own cell, which gives an upper bound. */
float nearest_in_cell(const root_grid *grid, vec3 at, float limit);
float nearest_root(const root_grid *grid, vec3 at, float limit);

#endif
