/* Moves the rows of a tile between an array and lanes: see "Tiles" in mane/plugin.h. An element has
 * `size` floats, which should be a constant where these are inlined. */
#ifndef MANE_STRANDS_TILES_H
#define MANE_STRANDS_TILES_H

#include "simd/lanes_transpose.h"

#define CACHE_LINE 64

LANE_INLINE vint row_counts(const mane_tile_rows *rows) {
    return vint_load((const int32_t *)rows->count);
}

/* Whether the lanes hold consecutive rows. The rows of a pass rise, but unused lanes repeat one. */
LANE_INLINE bool is_one_run(const mane_tile_rows *rows) {
    return rows->used == LANES && rows->row[LANES - 1] - rows->row[0] == LANES - 1;
}

LANE_INLINE size_t end_of_rows(const mane_tile_rows *rows) {
    return (size_t)rows->first[LANES - 1] + rows->count[LANES - 1];
}

/* Repeats each row's last element up to index `longest`. An empty row gets zeros. */
LANE_INLINE void pad_rows(const mane_tile_rows *rows, size_t size, vfloat *tile) {
    vint counts = row_counts(rows);
    for (size_t i = rows->shortest; i <= rows->longest; i++) {
        for (size_t k = i * size; k < (i + 1) * size; k++) {
            tile[k] = vfloat_select(counts > (int32_t)i, tile[k], i ? tile[k - size] : (vfloat){0});
        }
    }
}

/* The address is an integer because it may lie beyond its array. */
LANE_INLINE void prefetch_bytes(uintptr_t first, size_t count) {
    for (size_t byte = 0; byte < count; byte += CACHE_LINE) {
        __builtin_prefetch((const void *)(first + byte)); // NOLINT(performance-no-int-to-ptr)
    }
}

/* The hardware cannot foresee a transposed walk, so the tile after next is asked for. */
LANE_INLINE void prefetch_coming_rows(const mane_tile_rows *rows, size_t size, const float *array) {
    size_t bytes = (end_of_rows(rows) - rows->first[0]) * size * sizeof(float);
    prefetch_bytes((uintptr_t)(array + end_of_rows(rows) * size) + bytes,
                   is_one_run(rows) ? bytes : 0);
}

/* The same for an array with `size` bytes for each row. A chain reads many of those, each too
 * slowly for the hardware to notice. */
LANE_INLINE void prefetch_coming_items(const mane_tile_rows *rows, size_t size,
                                       const void *per_row) {
    prefetch_bytes((uintptr_t)per_row + (rows->row[0] + 2 * (size_t)MAX_LANES) * size,
                   LANES * size);
}

/* `tile` has room for `longest` + 2 elements, and for at least three floats after the last. */
LANE_INLINE void load_rows(const mane_tile_rows *rows, size_t size, const float *array,
                           vfloat *tile) {
    size_t at[LANES];
    for (size_t lane = 0; lane < LANES; lane++) {
        at[lane] = size * rows->first[lane];
    }
    prefetch_coming_rows(rows, size, array);
    size_t shared = size * rows->shortest;
    for (size_t k = 0; k < shared; k += 4) {
        gather_quads(array + k, at, tile + k);
    }
    for (size_t lane = 0; rows->shortest < rows->longest && lane < LANES; lane++) {
        for (size_t k = shared; k < size * rows->count[lane]; k++) {
            tile[k][lane] = array[at[lane] + k];
        }
    }
    pad_rows(rows, size, tile);
}

/* `array` starts at element `origin`. */
LANE_INLINE void store_rows(const mane_tile_rows *rows, size_t size, const vfloat *tile,
                            float *array, size_t origin) {
    size_t at[LANES];
    for (size_t lane = 0; lane < LANES; lane++) {
        at[lane] = size * (rows->first[lane] - origin);
    }
    size_t shared = size * rows->shortest < 4 || rows->used < LANES ? 0 : size * rows->shortest;
    for (size_t k = 0; k < shared; k += 4) {
        size_t first = k + 4 <= shared ? k : shared - 4; /* never into the next row */
        scatter_quads(array + first, at, tile + first);
    }
    for (size_t lane = 0; shared < size * rows->longest && lane < rows->used; lane++) {
        for (size_t k = shared; k < size * rows->count[lane]; k++) {
            array[at[lane] + k] = tile[k][lane];
        }
    }
}

#endif
