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

/* The optical depth of the hair between the point and the light. */
float hair_depth_at(const hair_shadow *shadow, vec3 point);

/* The fraction of the light that meshes let through to the point. */
float mesh_light_at(const mesh_shadow *shadow, vec3 point);

#endif
