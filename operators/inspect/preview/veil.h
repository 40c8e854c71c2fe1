/* What a tile's strands add in front of its meshes. Samples are kept in square blocks, whose
 * numbers fill whole vectors, so that a stroke in any direction touches few of them. */
#ifndef MANE_PREVIEW_VEIL_H
#define MANE_PREVIEW_VEIL_H

#include "tile.h"

#define OPAQUE_ENOUGH 0.04f /* a sample with less transmittance is opaque ("closed") */

enum {
    BLOCK_SIZE = 4,
    BLOCK_SAMPLES = BLOCK_SIZE * BLOCK_SIZE,
    TILE_BLOCKS = TILE_SIZE / BLOCK_SIZE,
    BLOCK_COUNT = TILE_BLOCKS * TILE_BLOCKS
};

typedef struct block_cover {
    _Alignas(64) float clear[BLOCK_SAMPLES]; /* the remaining transmittance */
    float barrier[BLOCK_SAMPLES];            /* the nearness of the mesh */
} block_cover;

typedef struct veil {
    block_cover cover[BLOCK_COUNT];
    float color[BLOCK_COUNT][3][BLOCK_SAMPLES];
    /* The samples' x in each column of blocks, and then their y in each row. */
    float centers[2 * TILE_BLOCKS][BLOCK_SAMPLES];
} veil;

/* Whether anything at `nearness` can still show in the block. */
LANE_INLINE bool is_open(const block_cover *block, float nearness) {
    vfloat room = vfloat_all(0);
    for (size_t at = 0; at < BLOCK_SAMPLES; at += LANES) {
        room = vfloat_max(vfloat_min(vfloat_load(block->clear + at) - OPAQUE_ENOUGH,
                                     nearness - vfloat_load(block->barrier + at)),
                          room);
    }
    return vint_any(room > 0);
}

/* Starts with no strands, before the meshes' depths in `canvas`. */
void clear_veil(veil *hair, const tile *canvas);

/* Sets the colours of `canvas`. */
void lay_veil(const veil *hair, tile *canvas);

#endif
