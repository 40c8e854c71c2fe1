/* Meshes cast shadows through a filtered depth map, and hair through a deep shadow map (Lokovic and
 * Veach 2000).
 *
 * The deep map is built in one sweep away from the light. Each texel accumulates the optical depth
 * t of the hair passed so far, and stores a knot at each depth where the "shade" t / (t + 2)
 * crosses a multiple of 1/8. The knots thus adapt to the hair, and the error stays under one step
 * however far a stray strand floats in front of the rest. Layers at fixed distances from the first
 * hit, as in deep opacity maps, have no such bound. */
#include "shadow.h"

#include "occluders.h"
#include "raster.h"

#define HALF_SHADE_DEPTH 2.0f /* the optical depth at which the shade is a half */
#define HAIR_BIAS 0.75f       /* in texels: hair does not shadow itself within this depth */
#define MESH_BIAS 1.0f

enum { LARGEST_MAP = 1024, BORDER = 3, SLICES_PER_TEXEL = 2 };

static inline quad grid_place(const light_grid *grid, vec3 point) {
    vec3 offset = vec3_sub(point, grid->origin);
    return grid->from_x * offset.x + grid->from_y * offset.y + grid->from_z * offset.z;
}

/* The grid is snapped to whole texels in scene space, so that static shadows do not shimmer. */
static light_grid fit_grid(box bounds, vec3 to_light, float texel) {
    if (box_is_empty(bounds)) {
        return (light_grid){0};
    }
    vec3 across = vec3_perpendicular(to_light);
    vec3 axes[] = {across, vec3_cross(across, to_light), vec3_scale(to_light, -1)};
    box seen = EMPTY_BOX;
    for (int corner = 0; corner < 8; corner++) {
        vec3 p = box_corner(bounds, corner);
        seen = box_with(seen,
                        (vec3){vec3_dot(p, axes[0]), vec3_dot(p, axes[1]), vec3_dot(p, axes[2])});
    }
    vec3 size = vec3_sub(seen.high, seen.low);
    texel = max_float(texel, max_float(size.x, max_float(size.y, size.z)) / LARGEST_MAP);
    light_grid grid = {.texel = texel};
    int *counts[] = {&grid.width, &grid.height, &grid.depth};
    for (int i = 0; i < 3; i++) {
        float start = (floorf(vec3_axis(seen.low, i) / texel) - BORDER) * texel;
        grid.origin = vec3_add_scaled(grid.origin, axes[i], start);
        grid.from_x[i] = axes[i].x / texel;
        grid.from_y[i] = axes[i].y / texel;
        grid.from_z[i] = axes[i].z / texel;
        *counts[i] = clamp_to_int(vec3_axis(size, i) / texel, 0, LARGEST_MAP) + 2 * BORDER + 2;
    }
    return grid;
}

static size_t texel_count(const light_grid *grid) {
    return (size_t)grid->width * (size_t)grid->height;
}

/* Whether the texels up to `before` and `after` the place's own exist. */
static inline bool grid_holds(const light_grid *grid, quad place, int before, int after) {
    return place[0] >= (float)before && place[0] < (float)(grid->width - after) &&
           place[1] >= (float)before && place[1] < (float)(grid->height - after);
}

static inline quad bilinear_weights(float x, float y) {
    return (quad){1 - x, x, 1 - x, x} * (quad){1 - y, 1 - y, y, y};
}

/* ---- Hair ------------------------------------------------------------------------------------ */

/* A texel during the sweep. */
typedef struct running_texel {
    float optical_depth;
    float next_knot; /* the optical depth at which it is passed */
    float last_hit;
    int knot_count;
} running_texel;

static int slice_of(const light_grid *grid, quad place) {
    return clamp_to_int(place[2] * SLICES_PER_TEXEL, 0, grid->depth * SLICES_PER_TEXEL - 1);
}

/* The specks as column, row, depth and optical depth, sorted into slices from the light onwards. */
static quad *sort_occluders(mane_call *call, const light_grid *grid, const occluders *specks) {
    size_t slice_count = (size_t)grid->depth * SLICES_PER_TEXEL;
    size_t *starts = mane_scratch(call, slice_count + 1, sizeof *starts);
    quad *sorted = mane_scratch(call, specks->count, sizeof *sorted);
    if (!starts || !sorted) {
        return NULL;
    }
    memset(starts, 0, (slice_count + 1) * sizeof *starts);
    for (size_t i = 0; i < specks->count; i++) {
        starts[slice_of(grid, grid_place(grid, specks->items[i].position)) + 1]++;
    }
    for (size_t slice = 0; slice < slice_count; slice++) {
        starts[slice + 1] += starts[slice];
    }
    float per_area = 1 / (grid->texel * grid->texel);
    for (size_t i = 0; i < specks->count; i++) {
        quad place = grid_place(grid, specks->items[i].position);
        int slice = slice_of(grid, place);
        sorted[starts[slice]++] = (quad){place[0], place[1], (float)slice / SLICES_PER_TEXEL,
                                         min_float(specks->items[i].area * per_area, 4)};
    }
    return sorted;
}

static inline void deepen(running_texel *running, deep_texel *texel, float depth, float amount) {
    /* The last step would end at infinity; it ends where no light is left. */
    static const float knot_depths[SHADE_STEPS + 2] = {0, 2 / 7.f, 4 / 6.f, 6 / 5.f, 2, 10 / 3.f,
                                                       6, 14,      40,      INFINITY};
    running->optical_depth += amount;
    running->last_hit = depth;
    while (running->optical_depth > running->next_knot) {
        texel->knots[running->knot_count++] = depth;
        running->next_knot = knot_depths[running->knot_count];
    }
}

/* Places the knots never reached so that the shade comes to its total at the last hair. */
static void finish_texel(const running_texel *running, deep_texel *texel) {
    float shade = running->optical_depth / (running->optical_depth + HALF_SHADE_DEPTH);
    texel->total = shade * SHADE_STEPS;
    int count = running->knot_count;
    if (count == 0) {
        texel->knots[count++] = 0;
    }
    float part = max_float(texel->total - (float)(count - 1), 0.01f);
    float stride = (running->last_hit - texel->knots[count - 1]) / part;
    for (int i = 1; i <= SHADE_STEPS; i++) {
        float least = texel->knots[i - 1] + 0.125f;
        texel->knots[i] = i < count ? max_float(texel->knots[i], least) : least + stride;
    }
}

static bool sweep(mane_call *call, const quad *specks, size_t count, hair_shadow *shadow) {
    const light_grid *grid = &shadow->grid;
    running_texel *running = mane_scratch(call, texel_count(grid), sizeof *running);
    shadow->texels = mane_scratch(call, texel_count(grid), sizeof(deep_texel));
    if (!running || !shadow->texels) {
        return false;
    }
    memset(running, 0, texel_count(grid) * sizeof *running);
    for (size_t i = 0; i < count; i++) {
        quad speck = specks[i];
        if (!grid_holds(grid, speck, 0, 1)) {
            continue;
        }
        int x = (int)speck[0];
        int y = (int)speck[1];
        quad amounts = bilinear_weights(speck[0] - (float)x, speck[1] - (float)y) * speck[3];
#pragma GCC unroll 4
        for (int corner = 0; corner < 4; corner++) {
            int at = (y + corner / 2) * grid->width + x + corner % 2;
            deepen(&running[at], &shadow->texels[at], speck[2], amounts[corner]);
        }
    }
    for (size_t i = 0; i < texel_count(grid); i++) {
        finish_texel(&running[i], &shadow->texels[i]);
    }
    mane_scratch_free(call, running);
    return true;
}

bool cast_hair_shadow(mane_call *call, const stage *set, box reach, vec3 to_light, float texel,
                      hair_shadow *out) {
    box bounds = box_intersection(set->hair_bounds, reach);
    *out = (hair_shadow){.grid = fit_grid(bounds, to_light, texel)};
    if (out->grid.width == 0) {
        return true;
    }
    occluders specks;
    if (!find_occluders(call, set, bounds, 1.25f * out->grid.texel, to_light, &specks)) {
        return false;
    }
    quad *sorted = sort_occluders(call, &out->grid, &specks);
    mane_scratch_free(call, specks.items);
    bool swept = sorted && sweep(call, sorted, specks.count, out);
    mane_scratch_free(call, sorted);
    return swept;
}

/* Four numbers whose sum is the count of steps that lie before `depth`. */
static inline quad steps_before(const deep_texel *texel, float depth) {
    quad early = quad_load(texel->knots);
    quad late = quad_load(texel->knots + 4);
    return quad_clamp((depth - early) / (quad_load(texel->knots + 1) - early), 0, 1) +
           quad_clamp((depth - late) / (quad_load(texel->knots + 5) - late), 0, 1);
}

float hair_depth_at(const hair_shadow *shadow, vec3 point) {
    quad place = grid_place(&shadow->grid, point);
    if (!grid_holds(&shadow->grid, place, 0, 1)) {
        return 0;
    }
    int x = (int)place[0];
    int y = (int)place[1];
    const deep_texel *upper = shadow->texels + (ptrdiff_t)y * shadow->grid.width + x;
    const deep_texel *lower = upper + shadow->grid.width;
    float depth = place[2] - HAIR_BIAS;
    quad steps = quad_sums(steps_before(upper, depth), steps_before(upper + 1, depth),
                           steps_before(lower, depth), steps_before(lower + 1, depth));
    quad totals = {upper[0].total, upper[1].total, lower[0].total, lower[1].total};
    quad weights = bilinear_weights(place[0] - (float)x, place[1] - (float)y);
    float shade = quad_sum(quad_min(steps, totals) * weights) / SHADE_STEPS;
    return HALF_SHADE_DEPTH * shade / max_float(1 - shade, 0.01f);
}

/* ---- Meshes ---------------------------------------------------------------------------------- */

bool cast_mesh_shadow(mane_call *call, const stage *set, box reach, vec3 to_light, float texel,
                      mesh_shadow *out) {
    light_grid grid = fit_grid(box_intersection(set->mesh_bounds, reach), to_light, texel);
    *out = (mesh_shadow){grid, mane_scratch(call, texel_count(&grid), sizeof(float))};
    if (!out->nearness) {
        return false;
    }
    for (size_t i = 0; i < texel_count(&grid); i++) {
        out->nearness[i] = -INFINITY;
    }
    raster_target target = {0, 0, grid.width, grid.height, 1, out->nearness, NULL};
    for (size_t i = 0; grid.width > 0 && i < set->mesh_layer_count; i++) {
        const mesh_layer *layer = &set->meshes[i];
        for (size_t t = 0; t < layer->triangles.count; t++) {
            raster_vertex corners[3];
            for (int c = 0; c < 3; c++) {
                quad place = grid_place(&grid, layer->mesh.P[layer->triangles.points[t].at[c]]);
                corners[c] = (raster_vertex){place[0] + 0.5f, place[1] + 0.5f, 1, -place[2]};
            }
            raster_triangle(corners, 0, &target);
        }
    }
    return true;
}

/* The cubic B-spline's weights for four texels in a row. */
static inline quad spline_weights(float t) {
    quad cubic = {-1, 3, -3, 1};
    quad square = {3, -6, 3, 0};
    quad linear = {-3, 0, 3, 0};
    quad constant = {1, 4, 1, 0};
    return (((cubic * t + square) * t + linear) * t + constant) * (1.0f / 6);
}

float mesh_light_at(const mesh_shadow *shadow, vec3 point) {
    quad place = grid_place(&shadow->grid, point);
    if (!grid_holds(&shadow->grid, place, 1, 2)) {
        return 1;
    }
    int x = (int)place[0];
    int y = (int)place[1];
    quad rows = spline_weights(place[1] - (float)y);
    quad nearness = quad_all(MESH_BIAS - place[2]);
    quad lit = {0};
#pragma GCC unroll 4
    for (int row = 0; row < 4; row++) {
        const float *texels =
            shadow->nearness + (ptrdiff_t)(y - 1 + row) * shadow->grid.width + x - 1;
        lit += quad_less(quad_load(texels), nearness) * rows[row];
    }
    return quad_sum(lit * spline_weights(place[0] - (float)x));
}
