/* Meshes cast shadows through a filtered depth map, and hair through a deep shadow map (Lokovic and
 * Veach 2000).
 *
 * The deep map is built in one sweep away from the light. Each texel accumulates the optical depth
 * t of the hair passed so far, and stores a knot at each depth where the "shade" t / (t + 2)
 * crosses a multiple of 1/8. The knots thus adapt to the hair, and the error stays under one step
 * however far a stray strand floats in front of the rest. Layers at fixed distances from the first
 * hit, as in deep opacity maps, have no such bound. */
#include "shadow.h"

#include "cutouts.h"
#include "occluders.h"
#include "raster.h"
#include "simd/lanes_compress.h"
#include "values/scratch.h"

/* The last step would end at infinity; it ends where no light is left. */
#define OPAQUE_DEPTH 40.0f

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

static inline quad bilinear_weights(float x, float y) {
    return (quad){1 - x, x, 1 - x, x} * (quad){1 - y, 1 - y, y, y};
}

/* ---- Hair ------------------------------------------------------------------------------------ */

/* Turns the specks into column, row, depth and optical depth. The depth is that of their slice. */
static void place_specks(const light_grid *grid, occluders *specks) {
    float per_area = 1 / (grid->texel * grid->texel);
    float last_slice = (float)(grid->depth * SLICES_PER_TEXEL - 1);
    size_t count = 0;
    for (size_t i = 0; i < specks->count; i += LANES) {
        vquat speck = load_quats((const quat *)specks->items + i, specks->count - i);
        vvec3 place = grid_places(grid, vquat_vector(speck));
        vint slice =
            vint_from_floats(vfloat_clamp(place.z * (float)SLICES_PER_TEXEL, 0, last_slice));
        chosen_lanes chosen =
            choose_lanes(vint_bits(grid_holds(grid, place, 0, 1)) & first_lanes(specks->count - i));
        append_quads(specks->items + count,
                     (vquat){place.x, place.y, vfloat_from_ints(slice) * (1.0f / SLICES_PER_TEXEL),
                             vfloat_clamp(speck.w * per_area, 0, 4)},
                     chosen);
        count += chosen.count;
    }
    specks->count = count;
}

/* The placed specks, from the light onwards. */
static quad *sort_specks(mane_call *call, const light_grid *grid, const occluders *specks) {
    size_t slice_count = (size_t)grid->depth * SLICES_PER_TEXEL;
    size_t *starts = scratch_zeroed(call, slice_count + 1, sizeof *starts);
    quad *sorted = mane_scratch(call, specks->count, sizeof *sorted);
    if (!starts || !sorted) {
        return NULL;
    }
    const quad *end = specks->items + specks->count;
    for (const quad *speck = specks->items; speck < end; speck++) {
        starts[(int)((*speck)[2] * SLICES_PER_TEXEL) + 1]++;
    }
    for (size_t slice = 0; slice < slice_count; slice++) {
        starts[slice + 1] += starts[slice];
    }
    for (const quad *speck = specks->items; speck < end; speck++) {
        sorted[starts[(int)((*speck)[2] * SLICES_PER_TEXEL)]++] = *speck;
    }
    return sorted;
}

/* From 0 to SHADE_STEPS + 1. */
static inline quad_ints knots_passed(quad optical_depth) {
    quad steps = (float)SHADE_STEPS * optical_depth / (optical_depth + HALF_SHADE_DEPTH);
    return __builtin_convertvector(quad_min(steps, quad_all(SHADE_STEPS - 1)), quad_ints) -
           (optical_depth > 0) - (optical_depth > OPAQUE_DEPTH);
}

/* A speck moves the first knot not yet passed to its own depth. So without a branch, each knot ends
 * up where it was passed. A knot that is skipped stays 0. `total` is the spare last knot. */
static inline void deepen(quad speck, ptrdiff_t width, float *optical_depths, deep_texel *texels) {
    int x = (int)speck[0];
    int y = (int)speck[1];
    ptrdiff_t at = y * width + x;
    float *upper = optical_depths + at;
    quad before = {upper[0], upper[1], upper[width], upper[width + 1]};
    quad after = before + bilinear_weights(speck[0] - (float)x, speck[1] - (float)y) * speck[3];
    quad_ints knots = knots_passed(before);
#pragma GCC unroll 4
    for (int corner = 0; corner < 4; corner++) {
        ptrdiff_t offset = corner / 2 * width + corner % 2;
        upper[offset] = after[corner];
        ((float *)&texels[at + offset])[knots[corner]] = speck[2];
    }
}

/* Places the knots never reached so that the shade comes to its total at the last hair. */
static void finish_texel(float optical_depth, deep_texel *texel) {
    int count = knots_passed(quad_all(optical_depth))[0];
    float last_hit = texel->total;
    float last_knot = 0;
    for (int i = 0; i <= SHADE_STEPS; i++) {
        last_hit = max_float(last_hit, texel->knots[i]);
        last_knot = i < count ? max_float(last_knot, texel->knots[i]) : last_knot;
    }
    texel->total = SHADE_STEPS * optical_depth / (optical_depth + HALF_SHADE_DEPTH);
    float stride = (last_hit - last_knot) / max_float(texel->total - (float)(count - 1), 0.01f);
    for (int i = 1; i <= SHADE_STEPS; i++) {
        float least = texel->knots[i - 1] + 0.125f;
        texel->knots[i] = i < count ? max_float(texel->knots[i], least) : least + stride;
    }
}

static bool sweep(mane_call *call, const quad *specks, size_t count, hair_shadow *shadow) {
    size_t size = texel_count(&shadow->grid);
    float *optical_depths = scratch_zeroed(call, size, sizeof *optical_depths);
    shadow->texels = scratch_zeroed(call, size, sizeof(deep_texel));
    if (!optical_depths || !shadow->texels) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        deepen(specks[i], shadow->grid.width, optical_depths, shadow->texels);
    }
    for (size_t i = 0; i < size; i++) {
        if (optical_depths[i] > 0) {
            finish_texel(optical_depths[i], &shadow->texels[i]);
        }
    }
    mane_scratch_free(call, optical_depths);
    return true;
}

bool cast_hair_shadow(mane_call *call, const stage *set, box reach, vec3 to_light, float texel,
                      hair_shadow *out) {
    box bounds = box_intersection(set->hair_bounds, reach);
    *out = (hair_shadow){.grid = fit_grid(bounds, to_light, texel)};
    if (out->grid.width == 0) {
        return true;
    }
    occluder_search search = {bounds, 1.25f * out->grid.texel, to_light};
    occluders specks;
    if (!PICK_KERNEL(call, find_occluders)(call, set, &search, &specks)) {
        return false;
    }
    place_specks(&out->grid, &specks);
    quad *sorted = sort_specks(call, &out->grid, &specks);
    mane_scratch_free(call, specks.items);
    bool swept = sorted && sweep(call, sorted, specks.count, out);
    mane_scratch_free(call, sorted);
    return swept;
}

/* ---- Meshes ---------------------------------------------------------------------------------- */

bool cast_mesh_shadow(mane_call *call, const stage *set, box reach, vec3 to_light, float texel,
                      mesh_shadow *out) {
    light_grid grid = fit_grid(box_intersection(set->mesh_bounds, reach), to_light, texel);
    size_t size = texel_count(&grid) + MAX_LANES;
    *out = (mesh_shadow){grid, mane_scratch(call, size, sizeof(float))};
    if (!out->nearness) {
        return false;
    }
    for (size_t i = 0; i < size; i++) {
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
            if (!layer->cutoffs || !draw_cutout(layer, t, corners, 0, &target)) {
                PICK_KERNEL(call, raster_triangle)(corners, 0, &target);
            }
        }
    }
    return true;
}
