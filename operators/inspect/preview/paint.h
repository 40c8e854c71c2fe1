/* Turns an attribute into colours. */
#ifndef MANE_PREVIEW_PAINT_H
#define MANE_PREVIEW_PAINT_H

#include "math/quad.h"
#include "values/geometry.h"

/* In the order of the choices of `color_mode`. */
typedef enum paint_mode {
    PAINT_AUTO,
    PAINT_IDS,
    PAINT_RAMP,
    PAINT_DIRECTION,
    PAINT_RGB
} paint_mode;

typedef enum paint_domain { ON_POINTS, ON_CURVES, ON_FACES, ON_CORNERS } paint_domain;

/* The values at the two ends of the ramp. */
typedef struct paint_range {
    double low, high;
} paint_range;

#define EMPTY_RANGE ((paint_range){INFINITY, -INFINITY})

typedef struct paint {
    const mane_array *array; /* NULL: the geometry has no such attribute */
    paint_domain domain;
    paint_mode mode;
    paint_range range;
} paint;

paint find_paint(const mane_call *call, const mane_value *geometry, const char *name,
                 paint_mode mode);

/* Widens `range` to hold the finite values that a ramp would show. */
void widen_range(const paint *source, paint_range *range);

quad paint_at(const paint *source, size_t element);

/* From blue at 0 through green and yellow to red at 1. */
quad ramp_color(float share);

#endif
