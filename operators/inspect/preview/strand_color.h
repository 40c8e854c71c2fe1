/* The shaded colour of a point on a strand. */
#ifndef MANE_PREVIEW_STRAND_COLOR_H
#define MANE_PREVIEW_STRAND_COLOR_H

#include "tile.h"

/* The fraction `t` of the way from a point to the next. */
typedef struct strand_point {
    const strand_layer *layer;
    size_t curve, point;
    float t;
} strand_point;

quad shade_hair(const shot *picture, strand_point at);

/* Roots, bonds and contacts are unlit, and not dimmed by the exposure. */
quad marker_color(const shot *picture, strand_point at);

#endif
