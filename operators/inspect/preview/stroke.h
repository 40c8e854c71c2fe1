/* Composites short, straight pieces of strands under what a veil holds so far. */
#ifndef MANE_PREVIEW_STROKE_H
#define MANE_PREVIEW_STROKE_H

#include "pieces.h"
#include "veil.h"

enum { STROKE_BATCH = 64, MOST_VISITS = STROKE_BATCH * BLOCK_COUNT + MAX_LANES };

typedef struct stroke_batch {
    /* For each visit, how much its samples get of the colours at the stroke's two ends. */
    _Alignas(64) float weights[MOST_VISITS][2][BLOCK_SAMPLES];
    int32_t visits[MOST_VISITS]; /* each is one stroke in one block */
    piece pieces[STROKE_BATCH];  /* from front to back */
    size_t count;
} stroke_batch;

/* Draws the batch, and empties it. */
typedef void draw_strokes_fn(const segments *strands, stroke_batch *batch, veil *hair);
DECLARE_KERNEL(draw_strokes_fn, draw_strokes);

#endif
