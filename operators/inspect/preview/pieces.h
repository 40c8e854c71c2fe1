/* Cuts a tile's segments into straight pieces a few pixels long, and queues them by depth. */
#ifndef MANE_PREVIEW_PIECES_H
#define MANE_PREVIEW_PIECES_H

#include "segments.h"

enum { DEPTH_BUCKETS = 4096, NO_PIECE = -1 };

#define ON_MARKER (-1.0f)

typedef struct piece {
    quad from, to;    /* x and y in the tile, nearness, and the radius in samples */
    float begin, end; /* how far along the segment, in the scene; or ON_MARKER */
    uint32_t segment;
    int32_t curve;
} piece;

/* Linked lists of pieces: one for each bucket, and one of unused places. */
typedef struct piece_queue {
    piece *pieces;
    int32_t *next;
    int32_t count, capacity, first_unused;
    int first_bucket; /* those before it have been drawn */
    float nearest, buckets_per_nearness;
    int32_t heads[DEPTH_BUCKETS];
} piece_queue;

/* Queues the pieces of up to MAX_LANES segments, as far as they lie in the tile. */
typedef bool queue_pieces_fn(const segments *strands, const binned_segment *entries, size_t count,
                             const tile *canvas, piece_queue *queue);
DECLARE_KERNEL(queue_pieces_fn, queue_pieces);

/* Bucket 0 is for bonds and contacts, which show through all hair. */
static inline int depth_bucket(const piece_queue *queue, float nearness) {
    return clamp_to_int((queue->nearest - nearness) * queue->buckets_per_nearness, 1,
                        DEPTH_BUCKETS - 1);
}

#endif
