/* Materials with an `alpha_cutoff`, as hair cards have: they show only where their image does. */
#ifndef MANE_PREVIEW_CUTOUTS_H
#define MANE_PREVIEW_CUTOUTS_H

#include "edges.h"
#include "stage.h"

/* Fills in `cutoffs`, and leaves out all but the finest level of detail of those materials. The
 * layer must have its textures. */
bool find_cutouts(mane_call *call, mesh_layer *layer);

/* As raster_triangle(), for a layer with `cutoffs`. Draws nothing and returns false if the
 * triangle is opaque. */
bool draw_cutout(const mesh_layer *layer, size_t index, const raster_vertex corners[3],
                 uint32_t owner, const raster_target *target);

#endif
