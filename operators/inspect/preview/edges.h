/* Triangles on the screen: their extents and their edges. */
#ifndef MANE_PREVIEW_EDGES_H
#define MANE_PREVIEW_EDGES_H

#include "math/quad.h"

/* A point lands on the sample (x / w, y / w). Its `nearness` grows towards the viewer, and is
 * linear across the screen once divided by w. */
typedef struct raster_vertex {
    float x, y, w, nearness;
} raster_vertex;

/* The samples [x0, x1) by [y0, y1). */
typedef struct rectangle {
    int x0, y0, x1, y1;
} rectangle;

enum { MOST_STAGGER = 4 };

typedef struct raster_target {
    int left, top, width, height;
    int stagger;      /* samples lie on a rotated grid that repeats after this many; 1 is square */
    float *nearness;  /* like `owners`, with MAX_LANES spare ones after the last row */
    uint32_t *owners; /* may be NULL */
} raster_target;

/* The samples of `target` that a triangle may touch, counted from the target's corner. */
rectangle triangle_extent(const raster_vertex corners[3], const raster_target *target);

/* An edge function a x + b y + c of screen position. */
typedef struct plane {
    double a, b, c;
} plane;

/* Finds the edge opposite each corner, positive inside. Returns what their values sum to at w = 1,
 * which is 0 for a triangle seen edge on. */
double find_edges(const raster_vertex corners[3], plane edges[3]);

/* The barycentric weights of the triangle's point that is seen at (x, y), or of one close to it. */
vec3 triangle_weights(const plane edges[3], float x, float y);

#endif
