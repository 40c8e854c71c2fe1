/* Composites a short, straight piece of a strand under what a tile holds so far. */
#ifndef MANE_PREVIEW_STROKE_H
#define MANE_PREVIEW_STROKE_H

#include "tile.h"

/* Each end is x and y in the tile, nearness, and the radius in samples. */
typedef struct stroke {
    quad from, to;
} stroke;

static inline footprint stroke_bounds(stroke line) {
    quad largest = quad_max(line.from, line.to);
    float reach = 1.5f * largest[3] + 0.5f;
    return (footprint){quad_min(line.from, line.to) - (quad){reach, reach, 0, 0},
                       largest + (quad){reach, reach, 0, 0}};
}

/* An upper bound, from 0 to 1, on the transmittance along the stroke. Hidden strokes skip
 * shading. */
float stroke_visibility(const tile *canvas, stroke line);

void draw_stroke(tile *canvas, stroke line, quad from_color, quad to_color);

/* With round ends, however thin or short it is. */
void draw_capsule(tile *canvas, stroke line, quad from_color, quad to_color);

#endif
