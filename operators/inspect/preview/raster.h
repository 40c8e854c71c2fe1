/* Rasterises triangles into a depth buffer, for the camera and for the lights. */
#ifndef MANE_PREVIEW_RASTER_H
#define MANE_PREVIEW_RASTER_H

#include "edges.h"
#include "simd/lanes.h"

/* Gives `owner` the samples at which the triangle is the nearest so far. */
typedef void raster_triangle_fn(const raster_vertex corners[3], uint32_t owner,
                                const raster_target *target);
DECLARE_KERNEL(raster_triangle_fn, raster_triangle);

#endif
