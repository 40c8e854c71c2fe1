/* The shadows of one distant light. */
#ifndef MANE_PREVIEW_SHADOW_H
#define MANE_PREVIEW_SHADOW_H

#include "stage.h"

/* A light's orthographic projection onto its map. Depth is measured in texels too. */
typedef struct light_grid {
    vec3 origin;
    quad from_x, from_y, from_z; /* what a step along each axis adds to column, row and depth */
    float texel;
    int width, height, depth; /* 0: nothing casts a shadow */
} light_grid;

#define HALF_SHADE_DEPTH 2.0f /* the optical depth at which the shade is a half */

enum { SHADE_STEPS = 8 };

/* How shade builds up along one ray. It rises by one step between two knots, up to `total`. */
typedef struct deep_texel {
    float knots[SHADE_STEPS + 1];
    float total;
} deep_texel;

typedef struct hair_shadow {
    light_grid grid;
    deep_texel *texels;
} hair_shadow;

typedef struct mesh_shadow {
    light_grid grid;
    float *nearness;
} mesh_shadow;

/* What lies within `reach` casts shadows. `texel` grows if the map would be too large. */
bool cast_hair_shadow(mane_call *call, const stage *set, box reach, vec3 to_light, float texel,
                      hair_shadow *out);
bool cast_mesh_shadow(mane_call *call, const stage *set, box reach, vec3 to_light, float texel,
                      mesh_shadow *out);

/* Column, row and depth. */
LANE_INLINE vvec3 grid_places(const light_grid *grid, vvec3 points) {
    vvec3 p = vvec3_sub(points, vvec3_all(grid->origin));
    return (vvec3){grid->from_x[0] * p.x + grid->from_y[0] * p.y + grid->from_z[0] * p.z,
                   grid->from_x[1] * p.x + grid->from_y[1] * p.y + grid->from_z[1] * p.z,
                   grid->from_x[2] * p.x + grid->from_y[2] * p.y + grid->from_z[2] * p.z};
}

/* Where the texels up to `before` and `after` the place's own exist. */
LANE_INLINE vint grid_holds(const light_grid *grid, vvec3 place, int before, int after) {
    return (place.x >= (float)before) & (place.x < (float)(grid->width - after)) &
           (place.y >= (float)before) & (place.y < (float)(grid->height - after));
}

#endif
