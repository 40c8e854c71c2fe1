/* The shaded colours of points on strands. */
#ifndef MANE_PREVIEW_STRAND_COLOR_H
#define MANE_PREVIEW_STRAND_COLOR_H

#include "segments.h"

/* The fraction `t` of the way along a segment. */
typedef struct strand_point {
    uint32_t segment;
    int32_t curve;
    float t;
} strand_point;

/* `colors` needs room for a multiple of MAX_LANES. Roots, bonds and contacts are unlit, and not
 * dimmed by the exposure. */
typedef void color_strands_fn(const segments *strands, const strand_point *points, size_t count,
                              quad *colors);
DECLARE_KERNEL(color_strands_fn, color_strands);

#endif
