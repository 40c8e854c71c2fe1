/* A tile is a square of samples that one thread renders from start to finish. */
#ifndef MANE_PREVIEW_TILE_H
#define MANE_PREVIEW_TILE_H

#include "lighting.h"
#include "raster.h"

enum { TILE_SIZE = 96, TILE_SAMPLES = TILE_SIZE * TILE_SIZE, BATCH_SIZE = 16384 };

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
    int left, top;                           /* the place of its first sample in the picture */
    quad color[TILE_SAMPLES];                /* RGB so far, and the remaining transmittance */
    float barrier[TILE_SAMPLES + MAX_LANES]; /* the nearness of the mesh */
    uint32_t mesh_owners[TILE_SAMPLES + MAX_LANES];
} tile;

#define NO_COLOR ((quad){0, 0, 0, 1})

tiling plan_tiles(const camera *view);

/* Makes this the tile `index`, without meshes. Its colours are not set. */
void start_tile(const tiling *tiles, int index, tile *canvas);

#endif
