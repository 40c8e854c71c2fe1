#include "tile.h"

tiling plan_tiles(const camera *view) {
    int apron = view->samples / 2;
    int pixels = (TILE_SIZE - 2 * apron) / view->samples;
    return (tiling){.columns = (view->width + pixels - 1) / pixels,
                    .rows = (view->height + pixels - 1) / pixels,
                    .pixels = pixels,
                    .stride = pixels * view->samples,
                    .apron = apron};
}

static inline rectangle tiles_under(const tiling *tiles, footprint bounds) {
    float apron = (float)tiles->apron;
    quad corners = __builtin_shufflevector(bounds.low - apron, bounds.high + apron, 0, 1, 4, 5);
    corners = corners / (float)tiles->stride + (quad){0, 0, 1, 1};
    quad limits = __builtin_convertvector(
        (quad_ints){tiles->columns, tiles->rows, tiles->columns, tiles->rows}, quad);
    quad_ints range =
        __builtin_convertvector(quad_min(quad_max(corners, quad_all(0)), limits), quad_ints);
    return (rectangle){range[0], range[1], range[2], range[3]};
}

static void enter_item(const tiling *tiles, footprint bounds, uint16_t item, uint32_t *ends,
                       binned *items) {
    rectangle under = tiles_under(tiles, bounds);
    for (int y = under.y0; y < under.y1; y++) {
        for (int x = under.x0; x < under.x1; x++) {
            quad corner = {(float)(x * tiles->stride - tiles->apron),
                           (float)(y * tiles->stride - tiles->apron), 0, 0};
            block_range blocks =
                blocks_under((footprint){bounds.low - corner, bounds.high - corner});
            items[ends[y * tiles->columns + x]++] = (binned){bounds.high[2], item, blocks};
        }
    }
}

bool fill_bins(const shot *picture, const footprint *items, size_t count, bins *out) {
    const tiling *tiles = &picture->tiles;
    size_t tile_count = (size_t)tiles->columns * (size_t)tiles->rows;
    uint32_t *starts = mane_scratch(picture->call, tile_count + 2, sizeof *starts);
    if (!starts) {
        return false;
    }
    memset(starts, 0, (tile_count + 2) * sizeof *starts);
    for (size_t i = 0; i < count; i++) {
        rectangle under = tiles_under(tiles, items[i]);
        for (int y = under.y0; y < under.y1; y++) {
            for (int x = under.x0; x < under.x1; x++) {
                starts[y * tiles->columns + x + 2]++;
            }
        }
    }
    for (size_t i = 2; i < tile_count + 2; i++) {
        starts[i] += starts[i - 1];
    }
    *out = (bins){starts, mane_scratch(picture->call, starts[tile_count + 1], sizeof(binned))};
    for (size_t i = 0; out->items && i < count; i++) {
        enter_item(tiles, items[i], (uint16_t)i, starts + 1, out->items);
    }
    return out->items != NULL;
}

void clear_tile(const tiling *tiles, int index, tile *canvas) {
    canvas->index = index;
    canvas->left = index % tiles->columns * tiles->stride - tiles->apron;
    canvas->top = index / tiles->columns * tiles->stride - tiles->apron;
    for (int i = 0; i < TILE_SAMPLES; i++) {
        canvas->color[i] = (quad){0, 0, 0, 1};
    }
    memset(canvas->barrier, 0, sizeof canvas->barrier);
}

void find_horizons(tile *canvas) {
    for (int y = 0; y < TILE_BLOCKS; y++) {
        for (int x = 0; x < TILE_BLOCKS; x++) {
            quad least = quad_all(INFINITY);
            for (int row = 0; row < BLOCK_SIZE; row++) {
                int first = (y * BLOCK_SIZE + row) * TILE_SIZE + x * BLOCK_SIZE;
                least = quad_min(least, quad_load(&canvas->barrier[first]));
                least = quad_min(least, quad_load(&canvas->barrier[first + BLOCK_SIZE - 4]));
            }
            canvas->horizon[y][x] =
                min_float(min_float(least[0], least[1]), min_float(least[2], least[3]));
            canvas->open_samples[y][x] = BLOCK_SIZE * BLOCK_SIZE;
        }
    }
}
