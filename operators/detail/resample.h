/* Places points at even steps of length along strands. */
#ifndef MANE_DETAIL_RESAMPLE_H
#define MANE_DETAIL_RESAMPLE_H

#include "common/lanes.h"
#include "common/strands.h"

#define RESAMPLE_BUFFERS 4

/* The two old points that each new one lies between, and their weights. */
typedef struct sources {
    int32_t *points;
    float *weights;
} sources;

typedef struct resample_job {
    strand_pass pass;
    bool smooth;
    const int32_t
        *offsets; /* of the new points: at least two, or none for a strand that has none */
    vec3 *P;
    sources sources; /* NULL when they are not wanted */
} resample_job;

DECLARE_KERNEL(mane_range_fn, resample_strands);

#endif
