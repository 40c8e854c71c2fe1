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

void start_tile(const tiling *tiles, int index, tile *canvas) {
    canvas->index = index;
    canvas->left = index % tiles->columns * tiles->stride - tiles->apron;
    canvas->top = index / tiles->columns * tiles->stride - tiles->apron;
    memset(canvas->barrier, 0, sizeof canvas->barrier);
}
