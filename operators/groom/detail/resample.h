/* Places points at even steps of length along strands. */
#ifndef MANE_DETAIL_RESAMPLE_H
#define MANE_DETAIL_RESAMPLE_H

#include "simd/lanes.h"
#include "strands/strands.h"

/* The spare buffers hold the spans, and then the tangents. */
enum { SPAN_BUFFERS = 4, RESAMPLE_BUFFERS };

/* The two old points that each new one lies between, and their weights. */
typedef struct sources {
    int32_t *points;
    float *weights;
} sources;

typedef struct resample_job {
    strand_pass pass;
    bool smooth;
    /* Of the new points: at least two, or none for a strand that has none. */
    const int32_t *offsets;
    vec3 *P;
    sources sources; /* NULL when they are not wanted */
} resample_job;

/* The length of the curve that each strand's new points will lie on. */
typedef struct measure_job {
    strand_pass pass;
    bool smooth;
    double *lengths;
} measure_job;

DECLARE_KERNEL(mane_range_fn, resample_strands);
DECLARE_KERNEL(mane_range_fn, measure_strands);

#endif
