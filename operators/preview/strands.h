/* Draws a tile's strands from front to back. */
#ifndef MANE_PREVIEW_STRANDS_H
#define MANE_PREVIEW_STRANDS_H

#include "segments.h"

enum { DEPTH_BUCKETS = 4096 };

/* One thread's working memory, kept from tile to tile. Zero it before the first. */
typedef struct strand_queue {
    struct queued_segment *entries;
    size_t count, capacity;
    float nearest, buckets_per_nearness;
    int32_t heads[DEPTH_BUCKETS];
} strand_queue;

bool draw_strands(const segments *strands, strand_queue *queue, tile *canvas);

#endif
