/* Places points at even steps of length along a strand. */
#ifndef MANE_DETAIL_RESAMPLE_H
#define MANE_DETAIL_RESAMPLE_H

#include "common/vec.h"

#include <stddef.h>
#include <stdint.h>

/* The cubic from a point to the next is point + t * (linear + t * (square + t * cube)). */
typedef struct span {
    vec3 linear, square, cube;
    float end_speed, middle_speed;
    float length;
} span;

/* The two old points that a new one lies between, and their weights. */
typedef struct sources {
    int32_t *points;
    float *weights;
} sources;

typedef struct resampling {
    const vec3 *P;
    size_t count; /* at least 1 */
    bool smooth;
    span *spans; /* room for `count` */
    vec3 *result;
    size_t result_count; /* at least 2 */
    int32_t first_point; /* added to the sources */
    sources sources;     /* two for each result, or NULL */
} resampling;

void resample_strand(const resampling *strand);

#endif
