/* Draws a tile's strands from front to back. */
#ifndef MANE_PREVIEW_STRANDS_H
#define MANE_PREVIEW_STRANDS_H

#include "segments.h"

enum { DEPTH_BUCKETS = 4096 };

/* One thread's working memory, kept from tile to tile. Zero it before the first. */
typedef struct strand_queue {
    struct waiting_segment *waiting; /* by bucket */
    struct active_segment *active;
    size_t waiting_capacity;
    int32_t active_count, active_capacity, first_unused;
    float nearest, buckets_per_nearness;
    size_t waiting_ends[DEPTH_BUCKETS + 1];
    int32_t active_heads[DEPTH_BUCKETS];
} strand_queue;

bool draw_strands(const segments *strands, strand_queue *queue, tile *canvas);

#endif
