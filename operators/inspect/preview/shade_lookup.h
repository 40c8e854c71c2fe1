/* Reads the shadow maps and the ambient grid, at a point in each lane. For kernels. */
#ifndef MANE_PREVIEW_SHADE_LOOKUP_H
#define MANE_PREVIEW_SHADE_LOOKUP_H

#include "ambient.h"
#include "shadow.h"
#include "simd/lanes_transpose.h"

#define HAIR_BIAS 0.75f /* in texels: hair does not shadow itself within this depth */
#define MESH_BIAS 1.0f

/* Lanes that fall outside a map read its first texels. */
typedef struct map_places {
    vint inside;
    vfloat across, down; /* within the texel */
    vfloat depth;
    size_t at[LANES]; /* the first float to read */
} map_places;

LANE_INLINE void spread_indices(vint indices, size_t at[LANES]) {
    int32_t stored[LANES];
    vint_store(stored, indices);
    for (size_t lane = 0; lane < LANES; lane++) {
        at[lane] = (uint32_t)stored[lane];
    }
}

/* The texels up to `before` and `after` the point's own must exist. Returns whether any do. */
LANE_INLINE bool place_on_map(const light_grid *grid, vvec3 points, int before, int after,
                              int texel_floats, map_places *out) {
    vvec3 place = grid_places(grid, points);
    out->inside = grid_holds(grid, place, before, after);
    vint x = vint_from_floats(vfloat_where(out->inside, place.x));
    vint y = vint_from_floats(vfloat_where(out->inside, place.y));
    out->across = place.x - vfloat_from_ints(x);
    out->down = place.y - vfloat_from_ints(y);
    out->depth = place.z;
    spread_indices(out->inside & (((y - before) * grid->width + x - before) * texel_floats),
                   out->at);
    return vint_any(out->inside);
}

/* The steps of shade that lie before `depth`, from the floats of a deep_texel. */
LANE_INLINE vfloat steps_before(const vfloat *texel, vfloat depth) {
    vfloat low = texel[0];
    vfloat high = texel[1];
    vfloat whole = {0};
    EACH_LANE
    for (int i = 1; i < SHADE_STEPS; i++) {
        vint passed = depth > texel[i];
        low = vfloat_select(passed, texel[i], low);
        high = vfloat_select(passed, texel[i + 1], high);
        whole = vfloat_select(passed, vfloat_all((float)i), whole);
    }
    return vfloat_min(whole + vfloat_clamp((depth - low) / (high - low), 0, 1),
                      texel[SHADE_STEPS + 1]);
}

/* The optical depth of the hair between the points and the light. */
LANE_INLINE vfloat hair_depth_at(const hair_shadow *shadow, vvec3 points) {
    enum { TEXEL_FLOATS = sizeof(deep_texel) / sizeof(float) };
    map_places found;
    if (!place_on_map(&shadow->grid, points, 0, 1, TEXEL_FLOATS, &found)) {
        return vfloat_all(0);
    }
    vfloat rows[2];
    for (int row = 0; row < 2; row++) {
        const float *texels = (const float *)(shadow->texels + (ptrdiff_t)row * shadow->grid.width);
        vfloat pair[2 * TEXEL_FLOATS];
        EACH_LANE
        for (int i = 0; i < 2 * TEXEL_FLOATS; i += 4) {
            gather_quads(texels + i, found.at, pair + i);
        }
        rows[row] =
            vfloat_lerp(steps_before(pair, found.depth - HAIR_BIAS),
                        steps_before(pair + TEXEL_FLOATS, found.depth - HAIR_BIAS), found.across);
    }
    vfloat shade = vfloat_lerp(rows[0], rows[1], found.down) * (1.0f / SHADE_STEPS);
    return vfloat_where(found.inside,
                        HALF_SHADE_DEPTH * shade / vfloat_max(1 - shade, vfloat_all(0.01f)));
}

/* The cubic B-spline's weights for four texels in a row. */
LANE_INLINE void spline_weights(vfloat t, vfloat weights[4]) {
    vfloat rest = 1 - t;
    weights[0] = rest * rest * rest * (1.0f / 6);
    weights[1] = (0.5f * t - 1) * t * t + 2.0f / 3;
    weights[2] = (0.5f * rest - 1) * rest * rest + 2.0f / 3;
    weights[3] = t * t * t * (1.0f / 6);
}

/* The fraction of the light that meshes let through to the points. */
LANE_INLINE vfloat mesh_light_at(const mesh_shadow *shadow, vvec3 points) {
    map_places found;
    if (!place_on_map(&shadow->grid, points, 1, 2, 1, &found)) {
        return vfloat_all(1);
    }
    vfloat columns[4];
    vfloat rows[4];
    spline_weights(found.across, columns);
    spline_weights(found.down, rows);
    vfloat nearness = MESH_BIAS - found.depth;
    vfloat lit = {0};
    for (int row = 0; row < 4; row++) {
        vfloat texels[4];
        gather_quads(shadow->nearness + (ptrdiff_t)row * shadow->grid.width, found.at, texels);
        lit += rows[row] * ((vfloat_where(texels[0] < nearness, columns[0]) +
                             vfloat_where(texels[1] < nearness, columns[1])) +
                            (vfloat_where(texels[2] < nearness, columns[2]) +
                             vfloat_where(texels[3] < nearness, columns[3])));
    }
    return vfloat_select(found.inside, lit, vfloat_all(1));
}

/* 1 in the open, about a half on a wall, and 0 deep in the hair. */
LANE_INLINE vfloat ambient_at(const ambient_grid *grid, vvec3 points) {
    if (!grid->light) {
        return vfloat_all(1);
    }
    vvec3 p = vvec3_scale(vvec3_sub(points, vvec3_all(grid->origin)), vfloat_all(1 / grid->cell));
    vint inside = (p.x >= 0) & (p.y >= 0) & (p.z >= 0) & (p.x < (float)(grid->size[0] - 1)) &
                  (p.y < (float)(grid->size[1] - 1)) & (p.z < (float)(grid->size[2] - 1));
    p = vvec3_where(inside, p);
    vint x = vint_from_floats(p.x);
    vint y = vint_from_floats(p.y);
    vint z = vint_from_floats(p.z);
    size_t at[LANES];
    spread_indices((z * grid->size[1] + y) * grid->size[0] + x, at);
    vfloat rows[4];
    for (int i = 0; i < 4; i++) {
        vfloat cells[4];
        gather_quads(grid->light + (ptrdiff_t)(i / 2 * grid->size[1] + i % 2) * grid->size[0], at,
                     cells);
        rows[i] = vfloat_lerp(cells[0], cells[1], p.x - vfloat_from_ints(x));
    }
    vfloat down = p.y - vfloat_from_ints(y);
    vfloat open = vfloat_lerp(vfloat_lerp(rows[0], rows[1], down),
                              vfloat_lerp(rows[2], rows[3], down), p.z - vfloat_from_ints(z));
    return vfloat_select(inside, open, vfloat_all(1));
}

#endif
