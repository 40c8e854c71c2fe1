/* A square of samples that one thread draws from start to finish, and lists of what falls in it. */
#ifndef MANE_PREVIEW_TILE_H
#define MANE_PREVIEW_TILE_H

#include "lighting.h"
#include "raster.h"

enum {
    TILE_SIZE = 96,
    TILE_SAMPLES = TILE_SIZE * TILE_SIZE,
    BLOCK_SIZE = 8,
    TILE_BLOCKS = TILE_SIZE / BLOCK_SIZE
};

/* Tiles overlap by an apron, so that each can filter its pixels alone. */
typedef struct tiling {
    int columns, rows;
    int pixels;        /* along a tile's side */
    int stride, apron; /* in samples */
} tiling;

/* What every tile of a picture reads. */
typedef struct shot {
    mane_call *call;
    const stage *set;
    const camera *view;
    const lighting *lights;
    tiling tiles;
} shot;

/* Nearness is one over depth, and 0 where there is nothing. */
typedef struct tile {
    int index;
    int left, top;              /* the place of its first sample in the picture */
    float4 color[TILE_SAMPLES]; /* gathered so far; last, the share still to be seen through */
    float mesh_nearness[TILE_SAMPLES];
    uint64_t mesh_owners[TILE_SAMPLES];
    float horizon[TILE_BLOCKS][TILE_BLOCKS]; /* nothing less near can be seen in this block */
    int open_samples[TILE_BLOCKS][TILE_BLOCKS];
} tile;

/* For each tile, the items of one batch that may touch it. */
typedef struct bins {
    uint32_t *starts;
    uint16_t *items;
} bins;

enum { BATCH_SIZE = 16384 };

tiling plan_tiles(const camera *view);

/* The tiles that hold any of the samples from `low` to `high`. */
rectangle tiles_touched(const tiling *tiles, float4 low, float4 high);

/* `touched` has the tiles of each of up to BATCH_SIZE items. */
bool fill_bins(const shot *picture, const rectangle *touched, size_t count, bins *out);

/* Makes this the empty tile `index`. */
void clear_tile(const tiling *tiles, int index, tile *canvas);

/* Call once the meshes are drawn, before the strands. */
void find_horizons(tile *canvas);

/* Whether all from `low` to `high` (x, y and nearness) is outside the tile or hidden in it. */
static inline bool is_hidden(const tile *canvas, float4 low, float4 high) {
    if (!(high[0] >= 0 && high[1] >= 0 && low[0] < TILE_SIZE && low[1] < TILE_SIZE)) {
        return true;
    }
    float4 corners = __builtin_shufflevector(low, high, 0, 1, 4, 5) * (1.0f / BLOCK_SIZE);
    int4 blocks = __builtin_convertvector(float4_clamp(corners, 0, TILE_BLOCKS - 1), int4);
    for (int y = blocks[1]; y <= blocks[3]; y++) {
        for (int x = blocks[0]; x <= blocks[2]; x++) {
            if (high[2] > canvas->horizon[y][x]) {
                return false;
            }
        }
    }
    return true;
}

#endif
