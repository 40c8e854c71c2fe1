/* Draws a tile's strands from front to back. */
#ifndef MANE_PREVIEW_STRANDS_H
#define MANE_PREVIEW_STRANDS_H

#include "stroke.h"

/* One thread's working memory, kept from tile to tile. */
typedef struct strand_work {
    veil hair;
    stroke_batch strokes;
    int32_t open[TILE_BLOCKS]; /* the blocks in which later segments may show */
    piece_queue queue;         /* zero it before the first tile */
    binned_segment *waiting;   /* by bucket; NULL before the first tile */
    size_t waiting_capacity;
} strand_work;

/* Sets the tile's colours, and `drawn`, if it has any strands. */
typedef bool draw_strands_fn(const segments *strands, strand_work *work, tile *canvas, bool *drawn);
DECLARE_KERNEL(draw_strands_fn, draw_strands);

#endif
