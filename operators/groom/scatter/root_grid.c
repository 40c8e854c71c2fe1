/* A spatial hash. A bucket stores its roots' coordinates as a structure of arrays, so searching it
 * takes one memory access and no branch. Cells whose hashes collide share a bucket. */
#include "root_grid.h"

#include "math/quad.h"
#include "math/random.h"

enum { BUCKET_QUADS = 2, BUCKET_ROOTS = 4 * BUCKET_QUADS };

/* Unused places lie at infinity. `older` is a full bucket of the same cells, or 0. */
typedef struct root_bucket {
    _Alignas(MANE_ALIGNMENT) quad x[BUCKET_QUADS];
    quad y[BUCKET_QUADS], z[BUCKET_QUADS];
    uint32_t count, older;
} root_bucket;

static root_bucket empty_bucket(size_t older) {
    return (root_bucket){.x = {quad_all(INFINITY), quad_all(INFINITY)}, .older = (uint32_t)older};
}

bool allocate_root_grid(mane_call *call, size_t largest_table, size_t most_roots, root_grid *out) {
    out->buckets =
        mane_scratch(call, largest_table + most_roots / BUCKET_ROOTS, sizeof(root_bucket));
    return out->buckets != NULL;
}

void reset_root_grid(root_grid *grid, size_t table_size, float cell_size) {
    *grid = (root_grid){grid->buckets, table_size, table_size, 1 / cell_size};
    for (size_t i = 0; i < table_size; i++) {
        grid->buckets[i] = empty_bucket(0);
    }
}

/* The index need only be monotonic in the coordinate, so negative integers may round either way. */
static inline quad_ints cell_of(const root_grid *grid, quad at) {
    quad scaled = quad_clamp(at * grid->cells_per_unit, -1e9f, 1e9f);
    return __builtin_convertvector(scaled, quad_ints) + (scaled < 0);
}

/* Cells that are neighbours in x stay neighbours in memory. */
static inline root_bucket *bucket_at(const root_grid *grid, int32_t x, int32_t y, int32_t z) {
    uint64_t row = random_mix((uint64_t)(uint32_t)y << 32 | (uint32_t)z);
    return &grid->buckets[(row + (uint32_t)x) & (grid->table_size - 1)];
}

static inline root_bucket *bucket_of(const root_grid *grid, vec3 at) {
    quad_ints cell = cell_of(grid, quad_from_vec3(at));
    return bucket_at(grid, cell[0], cell[1], cell[2]);
}

void prefetch_root_cell(const root_grid *grid, vec3 at) {
    const root_bucket *bucket = bucket_of(grid, at);
    __builtin_prefetch(bucket->x);
    __builtin_prefetch(bucket->z);
}

void add_to_root_grid(root_grid *grid, vec3 root) {
    root_bucket *bucket = bucket_of(grid, root);
    if (bucket->count == BUCKET_ROOTS) {
        grid->buckets[grid->bucket_count] = *bucket;
        *bucket = empty_bucket(grid->bucket_count++);
    }
    uint32_t place = bucket->count++;
    bucket->x[place / 4][place % 4] = root.x;
    bucket->y[place / 4][place % 4] = root.y;
    bucket->z[place / 4][place % 4] = root.z;
}

static inline quad search_bucket(const root_grid *grid, const root_bucket *bucket, vec3 at,
                                 quad least) {
    for (;; bucket = &grid->buckets[bucket->older]) {
#pragma GCC unroll 2
        for (size_t i = 0; i < BUCKET_QUADS; i++) {
            quad x = bucket->x[i] - at.x;
            quad y = bucket->y[i] - at.y;
            quad z = bucket->z[i] - at.z;
            least = quad_min(x * x + y * y + z * z, least);
        }
        if (!bucket->older) {
            return least;
        }
    }
}

static inline float least_of(quad values) {
    return min_float(min_float(values[0], values[1]), min_float(values[2], values[3]));
}

float nearest_in_cell(const root_grid *grid, vec3 at, float limit) {
    return least_of(search_bucket(grid, bucket_of(grid, at), at, quad_all(limit)));
}

float nearest_root(const root_grid *grid, vec3 at, float limit) {
    float reach = sqrtf(limit);
    quad_ints first = cell_of(grid, quad_from_vec3(at) - reach);
    quad_ints last = cell_of(grid, quad_from_vec3(at) + reach);
    quad least = quad_all(limit);
    for (int32_t z = first[2]; z <= last[2]; z++) {
        for (int32_t y = first[1]; y <= last[1]; y++) {
            for (int32_t x = first[0]; x <= last[0]; x++) {
                least = search_bucket(grid, bucket_at(grid, x, y, z), at, least);
            }
        }
    }
    return least_of(least);
}
