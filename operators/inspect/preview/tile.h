/* A tile is a square of samples that one thread renders from start to finish. Bins list the
 * geometry that overlaps each tile. */
#ifndef MANE_PREVIEW_TILE_H
#define MANE_PREVIEW_TILE_H

#include "lighting.h"
#include "raster.h"

enum {
    TILE_SIZE = 96,
    TILE_SAMPLES = TILE_SIZE * TILE_SIZE,
    BLOCK_SIZE = 6,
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
    int left, top;               /* the place of its first sample in the picture */
    quad color[TILE_SAMPLES];    /* RGB so far, and the remaining transmittance */
    float barrier[TILE_SAMPLES]; /* the nearness of the mesh; infinite once hair is opaque */
    uint64_t mesh_owners[TILE_SAMPLES];
    float horizon[TILE_BLOCKS][TILE_BLOCKS]; /* the least barrier in each block */
    int open_samples[TILE_BLOCKS][TILE_BLOCKS];
} tile;

/* The blocks from (x0, y0) to (x1, y1) of a tile, both included. */
typedef struct block_range {
    unsigned char x0 : 4, y0 : 4, x1 : 4, y1 : 4;
} block_range;

/* An item of a batch in one tile, with enough bounds to cull it without loading it. */
typedef struct binned {
    float nearness; /* of its nearest point */
    uint16_t item;
    block_range blocks;
} binned;

/* For each tile, the items of one batch that may touch it. */
typedef struct bins {
    uint32_t *starts;
    binned *items;
} bins;

enum { BATCH_SIZE = 16384 };

/* The bounds of an item in the picture: x, y and nearness. */
typedef struct footprint {
    quad low, high;
} footprint;

#define NO_FOOTPRINT ((footprint){{0}, {-INFINITY, -INFINITY}})

tiling plan_tiles(const camera *view);

/* Lists up to BATCH_SIZE items by tile. */
bool fill_bins(const shot *picture, const footprint *items, size_t count, bins *out);

/* Makes this the empty tile `index`. */
void clear_tile(const tiling *tiles, int index, tile *canvas);

/* Call once the meshes are drawn, before the strands. */
void find_horizons(tile *canvas);

/* `bounds` are in the tile. */
static inline block_range blocks_under(footprint bounds) {
    quad corners =
        __builtin_shufflevector(bounds.low, bounds.high, 0, 1, 4, 5) * (1.0f / BLOCK_SIZE);
    quad_ints blocks = __builtin_convertvector(quad_clamp(corners, 0, TILE_BLOCKS - 1), quad_ints);
    return (block_range){blocks[0], blocks[1], blocks[2], blocks[3]};
}

static inline bool is_hidden(const tile *canvas, block_range blocks, float nearness) {
    for (int y = blocks.y0; y <= blocks.y1; y++) {
        for (int x = blocks.x0; x <= blocks.x1; x++) {
            if (nearness > canvas->horizon[y][x]) {
                return false;
            }
        }
    }
    return true;
}

#endif
