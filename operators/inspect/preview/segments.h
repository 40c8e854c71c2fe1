/* Projects the strands' segments to the screen, and bins them by tile. */
#ifndef MANE_PREVIEW_SEGMENTS_H
#define MANE_PREVIEW_SEGMENTS_H

#include "stroke.h"

/* A run of a layer's points. Each starts a segment, unless it is a strand's tip. */
typedef struct segment_batch {
    const strand_layer *layer;
    size_t first, count;
    quad *places;    /* as the ends of a stroke, but in the picture; from -1 to count + 1 */
    int32_t *curves; /* the strand of each point */
    bins bins;
} segment_batch;

typedef struct segments {
    const shot *picture;
    segment_batch *batches;
    size_t batch_count;
} segments;

/* A cubic on the screen. Nearness and radius are linear along it. */
typedef struct arc {
    stroke chord;
    quad bends; /* by how much x and y of the tangents differ from the chord, at either end */
} arc;

bool bin_segments(const shot *picture, segments *out);

/* The segment that starts at the batch's point `item`. */
arc segment_arc(const segments *strands, const segment_batch *batch, size_t item);

static inline quad arc_at(const arc *curve, float t) {
    quad bent = curve->bends * (quad){1 - t, 1 - t, -t, -t} * (t * (1 - t));
    return quad_lerp(curve->chord.from, curve->chord.to, t) +
           (quad){bent[0] + bent[2], bent[1] + bent[3], 0, 0};
}

#endif
