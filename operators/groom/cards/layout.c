/* Gives each card a tile of the atlas in proportion to its size, and packs the tiles on shelves. */
#include "cards.h"

#include <stdlib.h>

enum { LEAST_TILE = 2 + 2 * GUTTER, SEARCH_STEPS = 24 };

/* Hair changes faster across a card than along it, so texels are this much longer than wide. */
#define STRETCH 3.0f

typedef struct request {
    float width, height;
    card *owner;
} request;

static int tallest_first(const void *left, const void *right) {
    const request *a = left;
    const request *b = right;
    return a->height != b->height ? (a->height < b->height) - (a->height > b->height)
                                  : (a->owner > b->owner) - (a->owner < b->owner);
}

/* Each tile takes the height of its shelf. */
static bool pack(const request *requests, size_t count, float texels_per_unit, int32_t size) {
    int32_t left = size;
    int32_t top = 0;
    int32_t shelf = 0;
    for (const request *next = requests; next < requests + count; next++) {
        int32_t width = clamp_to_int(next->width * texels_per_unit + 2 * GUTTER, LEAST_TILE, size);
        if (left + width > size) {
            left = 0;
            top += shelf;
            shelf = clamp_to_int(next->height * texels_per_unit + 2 * GUTTER, LEAST_TILE, size);
        }
        card *owner = next->owner;
        owner->left = left;
        owner->top = top;
        owner->tile_width = width;
        owner->tile_height = shelf;
        left += width;
    }
    return top + shelf <= size;
}

bool lay_out_atlas(mane_call *call, const deck *all, int32_t size) {
    request *requests = mane_scratch(call, all->count, sizeof *requests);
    if (!requests) {
        return false;
    }
    double area = 1e-60;
    for (size_t i = 0; i < all->count; i++) {
        card *one = &all->cards[i];
        float detail = 1 / (float)(1 << one->level);
        requests[i] = (request){one->width * detail, one->length * detail / STRETCH, one};
        area += (double)requests[i].width * requests[i].height;
    }
    if (!isfinite(area)) {
        return mane_fail(call, "the strands are too large to measure; scale the hair down");
    }
    qsort(requests, all->count, sizeof *requests, tallest_first);
    float fits = 0;
    float too_many = (float)(size / sqrt(area));
    for (int step = 0; step < SEARCH_STEPS; step++) {
        float middle = (fits + too_many) / 2;
        *(pack(requests, all->count, middle, size) ? &fits : &too_many) = middle;
    }
    return pack(requests, all->count, fits, size) ||
           mane_fail(call,
                     "an atlas of %d texels a side holds %d cards, and the levels have %zu; raise "
                     "`atlas_size` or lower `count`",
                     size, (size / LEAST_TILE) * (size / LEAST_TILE), all->count);
}
