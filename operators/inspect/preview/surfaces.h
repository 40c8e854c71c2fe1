/* Draws the meshes: a depth pass before the strands, and shading after them where still visible. */
#ifndef MANE_PREVIEW_SURFACES_H
#define MANE_PREVIEW_SURFACES_H

#include "tile.h"

typedef struct triangle_batch {
    const mesh_layer *layer;
    size_t first, count;
    uint32_t *starts; /* of each tile's items */
    uint16_t *items;
} triangle_batch;

typedef struct surfaces {
    const shot *picture;
    triangle_batch *batches;
    size_t batch_count;
} surfaces;

bool bin_surfaces(const shot *picture, surfaces *out);

/* Returns whether the tile has any triangles. */
bool draw_surface_depths(const surfaces *meshes, tile *canvas);
void shade_surfaces(const surfaces *meshes, tile *canvas);

#endif
