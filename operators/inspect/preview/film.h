/* Filters a tile's samples into pixels, and puts them before the backdrop. */
#ifndef MANE_PREVIEW_FILM_H
#define MANE_PREVIEW_FILM_H

#include "image.h"
#include "tile.h"

enum { MOST_TAPS = 8, ENCODING_STEPS = 4096 };

typedef struct film {
    const shot *picture;
    image *result;
    int tap_count;
    float taps[MOST_TAPS];
    uint8_t encoded[ENCODING_STEPS + 1]; /* sRGB, indexed by sqrt(linear value) */
} film;

typedef void load_film_fn(const shot *picture, image *result, film *out);
DECLARE_KERNEL(load_film_fn, load_film);

/* The colours of an empty tile are not read. */
typedef void develop_tile_fn(const film *roll, const tile *canvas, bool is_empty);
DECLARE_KERNEL(develop_tile_fn, develop_tile);

#endif
