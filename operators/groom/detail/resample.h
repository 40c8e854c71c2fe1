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
    /* For finding the sources. A strand has at least two new points, or none if it had none. */
    const int32_t *offsets;
    sources sources;
} resample_job;

/* The length of the curve that each strand's new points will lie on. */
typedef struct measure_job {
    strand_pass pass;
    bool smooth;
    float *lengths;
} measure_job;

DECLARE_KERNEL(strand_kernel, resample_strands);
DECLARE_KERNEL(strand_kernel, find_sources);
DECLARE_KERNEL(strand_kernel, measure_strands);

#endif
