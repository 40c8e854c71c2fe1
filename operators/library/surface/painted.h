/* Painted maps: a point attribute of a mesh, with finer values on a triangular grid over each of
 * its triangles. They are whole arrays whose names begin with "paint:NAME:", so they pass through
 * other nodes, and count only while the mesh has the faces and the attribute that they were made
 * with. */
#ifndef MANE_SURFACE_PAINTED_H
#define MANE_SURFACE_PAINTED_H

#include "surface/surface.h"

#include <string.h>

enum { LONGEST_MAP_NAME = 200, FINEST_LEVEL = 1024 };

/* Its texels lie at (u, v) = (i, j) / level for i + j <= level, by rows of equal j. */
typedef struct texel_grid {
    triangle corners;
    int32_t level, first;
} texel_grid;

typedef struct painted_map {
    const texel_grid *grids;    /* NULL when there is no map */
    const int32_t *first_grids; /* of each face, and then the count */
    const float *texels;
    size_t grid_count, face_count, texel_count;
    uint32_t components;
    bool labels; /* whole numbers, which are not blended */
} painted_map;

static inline size_t texels_at_level(int32_t level) {
    return (size_t)(level + 1) * (size_t)(level + 2) / 2;
}

static inline int32_t texel_index(int32_t level, int32_t i, int32_t j) {
    return j * (level + 1) - j * (j - 1) / 2 + i;
}

/* The three texels around a place. */
typedef struct texel_blend {
    int32_t index[3];
    float weight[3];
} texel_blend;

texel_blend texels_around(int32_t level, float u, float v);

/* The one of them whose label, the first of `stride` numbers, has the greatest weight in all. */
int32_t leading_texel(texel_blend blend, const float *texels, size_t stride);

/* The map behind the mesh's point attribute `name`. Warns of one that the faces have outgrown. */
painted_map find_painted_map(mane_call *call, const mane_value *mesh, const char *name);

/* NULL where the map lacks that triangle, as when a concave face has been split another way. */
const texel_grid *grid_of(const painted_map *map, const triangulation *triangles, size_t index);

void sample_grid(const painted_map *map, const texel_grid *grid, float u, float v, float *value);

/* Stores element `index` of an attribute like the map's: of i32 for labels, else of f32. */
static inline void put_map_value(const painted_map *map, const float *value, void *attribute,
                                 size_t index) {
    if (map->labels) {
        ((int32_t *)attribute)[index] = (int32_t)clamp_float(*value, -2e9f, 2e9f);
    } else {
        memcpy((float *)attribute + index * map->components, value,
               map->components * sizeof *value);
    }
}

/* Gives the mesh the "grids", "faces" and "texels" of `tables` as the map behind its attribute. */
bool add_painted_map(mane_call *call, mane_value *mesh, const char *name, const mane_value *tables);

#endif
