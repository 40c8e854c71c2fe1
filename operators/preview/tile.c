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

rectangle tiles_touched(const tiling *tiles, float4 low, float4 high) {
    float per_sample = 1 / (float)tiles->stride;
    low = (low - (float)tiles->apron) * per_sample;
    high = (high + (float)tiles->apron) * per_sample + 1;
    return (rectangle){
        clamp_to_int(low[0], 0, tiles->columns), clamp_to_int(low[1], 0, tiles->rows),
        clamp_to_int(high[0], 0, tiles->columns), clamp_to_int(high[1], 0, tiles->rows)};
}

bool fill_bins(const shot *picture, const rectangle *touched, size_t count, bins *out) {
    int columns = picture->tiles.columns;
    size_t tile_count = (size_t)columns * (size_t)picture->tiles.rows;
    uint32_t *starts = mane_scratch(picture->call, tile_count + 2, sizeof *starts);
    if (!starts) {
        return false;
    }
    memset(starts, 0, (tile_count + 2) * sizeof *starts);
    for (size_t i = 0; i < count; i++) {
        for (int y = touched[i].y0; y < touched[i].y1; y++) {
            for (int x = touched[i].x0; x < touched[i].x1; x++) {
                starts[y * columns + x + 2]++;
            }
        }
    }
    for (size_t i = 2; i < tile_count + 2; i++) {
        starts[i] += starts[i - 1];
    }
    *out = (bins){starts, mane_scratch(picture->call, starts[tile_count + 1], sizeof(uint16_t))};
    for (size_t i = 0; out->items && i < count; i++) {
        for (int y = touched[i].y0; y < touched[i].y1; y++) {
            for (int x = touched[i].x0; x < touched[i].x1; x++) {
                out->items[starts[y * columns + x + 1]++] = (uint16_t)i;
            }
        }
    }
    return out->items != NULL;
}

void clear_tile(const tiling *tiles, int index, tile *canvas) {
    canvas->index = index;
    canvas->left = index % tiles->columns * tiles->stride - tiles->apron;
    canvas->top = index / tiles->columns * tiles->stride - tiles->apron;
    for (int i = 0; i < TILE_SAMPLES; i++) {
        canvas->color[i] = (float4){0, 0, 0, 1};
    }
    memset(canvas->mesh_nearness, 0, sizeof canvas->mesh_nearness);
}

void find_horizons(tile *canvas) {
    for (int y = 0; y < TILE_BLOCKS; y++) {
        for (int x = 0; x < TILE_BLOCKS; x++) {
            float4 least = float4_all(INFINITY);
            for (int row = 0; row < BLOCK_SIZE; row++) {
                int first = (y * BLOCK_SIZE + row) * TILE_SIZE + x * BLOCK_SIZE;
                least = float4_min(least, float4_load(&canvas->mesh_nearness[first]));
                least = float4_min(least, float4_load(&canvas->mesh_nearness[first + 4]));
            }
            canvas->horizon[y][x] =
                min_float(min_float(least[0], least[1]), min_float(least[2], least[3]));
            canvas->open_samples[y][x] = BLOCK_SIZE * BLOCK_SIZE;
        }
    }
}
