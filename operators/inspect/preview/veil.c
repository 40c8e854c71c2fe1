#include "veil.h"

#include "simd/lanes_transpose.h"

/* Where in the tile one of a block's rows starts. */
static int first_sample(int block, int row) {
    return (block / TILE_BLOCKS * BLOCK_SIZE + row) * TILE_SIZE + block % TILE_BLOCKS * BLOCK_SIZE;
}

void clear_veil(veil *hair, const tile *canvas) {
    for (int block = 0; block < BLOCK_COUNT; block++) {
        for (int row = 0; row < BLOCK_SIZE; row++) {
            quad barrier = quad_load(&canvas->barrier[first_sample(block, row)]);
            quad_store(&hair->cover[block].barrier[(ptrdiff_t)row * BLOCK_SIZE], barrier);
            quad_store(&hair->cover[block].clear[(ptrdiff_t)row * BLOCK_SIZE], quad_all(1));
        }
    }
    memset(hair->color, 0, sizeof hair->color);
    for (int line = 0; line < TILE_BLOCKS; line++) {
        for (int i = 0; i < BLOCK_SAMPLES; i++) {
            int row = i / BLOCK_SIZE;
            hair->centers[line][i] = (float)(line * BLOCK_SIZE + i % BLOCK_SIZE) + 0.5f;
            hair->centers[TILE_BLOCKS + line][i] = (float)(line * BLOCK_SIZE + row) + 0.5f;
        }
    }
}

/* What lies behind a closed sample is taken to have the colour of what is in front. */
void lay_veil(const veil *hair, tile *canvas) {
    for (int block = 0; block < BLOCK_COUNT; block++) {
        for (int row = 0; row < BLOCK_SIZE; row++) {
            int at = row * BLOCK_SIZE;
            vfloat clear = vfloat_load(&hair->cover[block].clear[at]);
            vint closed = clear < OPAQUE_ENOUGH;
            vfloat gain = 1 / (1 - vfloat_where(closed, clear));
            vquat samples = {vfloat_load(&hair->color[block][0][at]) * gain,
                             vfloat_load(&hair->color[block][1][at]) * gain,
                             vfloat_load(&hair->color[block][2][at]) * gain,
                             vfloat_where(~closed, clear)};
            lanes_to_quads(samples, &canvas->color[first_sample(block, row)]);
        }
    }
}
