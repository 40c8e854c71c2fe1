/* Lays a short, straight piece of a strand behind all that a tile holds so far. */
#ifndef MANE_PREVIEW_STROKE_H
#define MANE_PREVIEW_STROKE_H

#include "tile.h"

/* Each end is x and y in the tile, nearness, and the radius in samples. */
typedef struct stroke {
    float4 from, to;
} stroke;

static inline footprint stroke_bounds(stroke line) {
    float4 largest = float4_max(line.from, line.to);
    float reach = 1.5f * largest[3] + 0.5f;
    return (footprint){float4_min(line.from, line.to) - (float4){reach, reach, 0, 0},
                       largest + (float4){reach, reach, 0, 0}};
}

/* The most that anything along the stroke would show, from 0 to 1: the test that saves shading. */
float stroke_visibility(const tile *canvas, stroke line);

void draw_stroke(tile *canvas, stroke line, float4 from_color, float4 to_color);

/* With round ends, however thin or short it is. */
void draw_capsule(tile *canvas, stroke line, float4 from_color, float4 to_color);

#endif
