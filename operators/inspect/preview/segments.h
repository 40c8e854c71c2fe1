/* Bins the strands' segments by tile. */
#ifndef MANE_PREVIEW_SEGMENTS_H
#define MANE_PREVIEW_SEGMENTS_H

#include "tile.h"

enum { BLOCK_BITS = 8 };

/* A segment in one tile, with enough bounds to cull it without loading it. */
typedef struct binned_segment {
    float nearness;   /* of its nearer end */
    uint32_t blocks;  /* the first column and row under it, and the last, from the low bits up */
    uint32_t segment; /* its batch * BATCH_SIZE + its first point's place in the batch */
    int32_t curve;
} binned_segment;

/* A run of a layer's points. Each starts a segment, unless it is a strand's tip. */
typedef struct segment_batch {
    const strand_layer *layer;
    size_t first, count;
    uint32_t *starts; /* of each tile's items */
    binned_segment *items;
} segment_batch;

typedef struct segments {
    const shot *picture;
    segment_batch *batches;
    size_t batch_count;
} segments;

typedef bool bin_segments_fn(const shot *picture, segments *out);
DECLARE_KERNEL(bin_segments_fn, bin_segments);

static inline const strand_layer *layer_of_segment(const segments *strands, uint32_t segment) {
    return strands->batches[segment / BATCH_SIZE].layer;
}

static inline size_t point_of_segment(const segments *strands, uint32_t segment) {
    return strands->batches[segment / BATCH_SIZE].first + segment % BATCH_SIZE;
}

#endif
