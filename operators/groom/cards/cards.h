/* A groom becomes cards in four steps: its strands are sorted into locks (locks.c), a strip is
 * fitted through each lock (fit.c), the strips get their places in an atlas (layout.c), and each
 * lock is drawn into its own place (bake.c). All memory is the call's. */
#ifndef MANE_CARDS_CARDS_H
#define MANE_CARDS_CARDS_H

#include "spatial/bvh.h"
#include "strands/strands.h"

enum { MOST_SEGMENTS = 32, MOST_COLUMNS = 4, MOST_LEVELS = 4 };

/* Texels between a card's edge and the edge of its tile. */
enum { GUTTER = 1 };

/* A cross-section of a card. It is as wide on either side of `centre`. */
typedef struct card_row {
    vec3 centre;
    vec3 along, side, normal; /* side x along = normal, which looks away from the skin */
    float half_width;
    float lift[MOST_COLUMNS + 1]; /* of each vertex, along the normal */
} card_row;

typedef struct card {
    const int32_t *strands;
    size_t strand_count;
    int32_t leader; /* the most typical of them */
    int32_t level;
    int32_t segments, columns;
    card_row *rows;                             /* one more than `segments` */
    float length, width;                        /* the mean width */
    float thickness;                            /* most of the hair lies within this of the card */
    int32_t left, top, tile_width, tile_height; /* in the atlas; the root is at the top */
} card;

typedef struct deck {
    curves_view hair;
    bvh skin; /* without nodes if the hair has none */
    card *cards;
    size_t count;
} deck;

/* Makes up to `counts[level]` cards for each level, in that order. The counts must not rise. */
bool find_locks(mane_call *call, deck *out, const size_t *counts, size_t levels);

/* For cards that have their `segments` and `columns`. */
bool fit_cards(mane_call *call, const deck *all);

/* A point in a card's terms. */
typedef struct card_place {
    float row;    /* from 0 to `segments`, or beyond the ends */
    float across; /* from the middle */
    float height; /* above the middle */
} card_place;

/* The search starts from the place of an earlier point nearby, so that it stays on one turn of a
 * coil. */
card_place place_on_card(const card *on, vec3 point, float near_row);

/* The segment that holds a row, or the nearest. */
static inline int32_t segment_at(const card *on, float row) {
    return clamp_to_int(row, 0, on->segments - 1);
}

bool lay_out_atlas(mane_call *call, const deck *all, int32_t size);

/* Adds the atlas to `mesh` as the images of the material "cards". */
bool bake_atlas(mane_call *call, const deck *all, int32_t size, mane_value *mesh);

#endif
