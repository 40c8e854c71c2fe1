/* The tiling of curves: their points, with a strand in each row. */
#ifndef MANE_GEOMETRY_TILES_H
#define MANE_GEOMETRY_TILES_H

#include "simd/lanes.h"

typedef void load_tile_fn(const mane_tile_rows *rows, const mane_array *points, float *tile);
typedef bool finish_tile_fn(const mane_tile_rows *rows, float *tile);
typedef void store_tile_fn(const mane_tile_rows *rows, const float *tile, float *points,
                           size_t count);

DECLARE_KERNEL(load_tile_fn, load_tile);
DECLARE_KERNEL(finish_tile_fn, finish_tile);
DECLARE_KERNEL(store_tile_fn, store_tile);

#endif
