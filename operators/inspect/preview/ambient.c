/* Ambient occlusion on a coarse voxel grid, into which hair and meshes are splatted as densities.
 * Light enters by each of the six faces and is swept across slice by slice, with a sideways blur at
 * each step. That approximates a wide cone of directions for the cost of one. */
#include "ambient.h"

#include "occluders.h"

#define MESH_DENSITY 4.0f   /* the optical depth of a surface */
#define HAIR_DENSITY 0.45f  /* below the true value, since hair transmits much of its light */
#define FADE_PER_CELL 0.02f /* distant things hide less of the sky */

enum { LONGEST_SIDE = 144, BORDER = 3, MOST_SPECKS_PER_EDGE = 512 };

static size_t cell_count(const ambient_grid *grid) {
    return (size_t)grid->size[0] * (size_t)grid->size[1] * (size_t)grid->size[2];
}

/* The eight cells about a point: four in one slice, and the same four in the next. */
typedef struct neighbors {
    ptrdiff_t first, row, slice;
    quad weights;
    float onward;
} neighbors;

static inline bool find_neighbors(const ambient_grid *grid, vec3 point, neighbors *out) {
    vec3 p = vec3_scale(vec3_sub(point, grid->origin), 1 / grid->cell);
    if (!(p.x >= 0 && p.y >= 0 && p.z >= 0 && p.x < (float)(grid->size[0] - 1) &&
          p.y < (float)(grid->size[1] - 1) && p.z < (float)(grid->size[2] - 1))) {
        return false;
    }
    int x = (int)p.x;
    int y = (int)p.y;
    int z = (int)p.z;
    float u = p.x - (float)x;
    float v = p.y - (float)y;
    out->row = grid->size[0];
    out->slice = out->row * grid->size[1];
    out->first = z * out->slice + y * out->row + x;
    out->weights = (quad){1 - u, u, 1 - u, u} * (quad){1 - v, 1 - v, v, v};
    out->onward = p.z - (float)z;
    return true;
}

static void deposit(const ambient_grid *grid, float *density, vec3 point, float area) {
    neighbors near;
    if (!find_neighbors(grid, point, &near)) {
        return;
    }
    quad amounts = near.weights * (area / (grid->cell * grid->cell));
    for (int i = 0; i < 4; i++) {
        float *cell = density + near.first + i / 2 * near.row + i % 2;
        cell[0] += amounts[i] * (1 - near.onward);
        cell[near.slice] += amounts[i] * near.onward;
    }
}

/* Splats a triangle as rows of point samples that run from one edge to another. */
static void deposit_triangle(const ambient_grid *grid, float *density, vec3 a, vec3 b, vec3 c) {
    float area = 0.5f * vec3_length(vec3_cross(vec3_sub(b, a), vec3_sub(c, a)));
    float spacing = 0.6f * grid->cell;
    float longest = max_float(vec3_distance(a, b), vec3_distance(a, c));
    float base = vec3_distance(b, c);
    int rows = 1 + clamp_to_int(longest / spacing, 0, MOST_SPECKS_PER_EDGE);
    for (int row = 0; row < rows; row++) {
        float down = ((float)row + 0.5f) / (float)rows;
        int count = 1 + clamp_to_int(base * down / spacing, 0, MOST_SPECKS_PER_EDGE);
        float share = 2 * down / (float)(rows * count);
        for (int i = 0; i < count; i++) {
            vec3 foot = vec3_lerp(b, c, ((float)i + 0.5f) / (float)count);
            deposit(grid, density, vec3_lerp(a, foot, down), MESH_DENSITY * area * share);
        }
    }
}

/* Sets each cell's transmittance. */
static bool find_clarity(mane_call *call, const stage *set, box bounds, const ambient_grid *grid,
                         float *clarity) {
    occluder_search search = {.bounds = bounds, .spacing = grid->cell};
    occluders specks;
    if (!PICK_KERNEL(call, find_occluders)(call, set, &search, &specks)) {
        return false;
    }
    memset(clarity, 0, cell_count(grid) * sizeof *clarity);
    for (size_t i = 0; i < specks.count; i++) {
        deposit(grid, clarity, quad_to_vec3(specks.items[i]), HAIR_DENSITY * specks.items[i][3]);
    }
    mane_scratch_free(call, specks.items);
    for (size_t i = 0; i < set->mesh_layer_count; i++) {
        const vec3 *P = set->meshes[i].mesh.P;
        for (size_t t = 0; t < set->meshes[i].triangles.count; t++) {
            const int32_t *at = set->meshes[i].triangles.points[t].at;
            deposit_triangle(grid, clarity, P[at[0]], P[at[1]], P[at[2]]);
        }
    }
    for (size_t i = 0; i < cell_count(grid); i++) {
        clarity[i] = clarity[i] > 0 ? expf(-min_float(clarity[i], 20)) : 1;
    }
    return true;
}

/* Blurs a row of one sheet into the next sheet. The row's cells lie `stride` apart. */
static inline void pass_row(const float *before, float *after, ptrdiff_t width, int count,
                            const float *clarity, float *open, ptrdiff_t stride, float weight) {
    for (ptrdiff_t u = 0; u < count; u += 4) {
        const float *at = before + u;
        quad arriving = 0.2f * (quad_load(at) + quad_load(at - 1) + quad_load(at + 1) +
                                quad_load(at - width) + quad_load(at + width));
        quad passed = quad_lerp(arriving, quad_all(1), FADE_PER_CELL);
        if (stride == 1 && u + 4 <= count) {
            quad_store(open + u, quad_load(open + u) + weight * arriving);
            quad_store(after + u, passed * quad_load(clarity + u));
            continue;
        }
#pragma GCC unroll 4
        for (ptrdiff_t i = 0; i < 4; i++) {
            if (u + i < count) {
                open[(u + i) * stride] += weight * arriving[i];
                after[u + i] = passed[i] * clarity[(u + i) * stride];
            }
        }
    }
}

/* Adds the light that travels along `axis`, forwards or backwards. */
static void sweep(const ambient_grid *grid, const float *clarity, int axis, bool backwards,
                  float weight, float *sheets) {
    ptrdiff_t strides[] = {1, grid->size[0], (ptrdiff_t)grid->size[0] * grid->size[1]};
    int inner = axis == 0 ? 1 : 0;
    int outer = axis == 2 ? 1 : 2;
    ptrdiff_t width = grid->size[inner] + 2; /* the rim of each sheet stays fully lit */
    ptrdiff_t area = width * (grid->size[outer] + 2);
    for (ptrdiff_t i = 0; i < 2 * area + 4; i++) {
        sheets[i] = 1;
    }
    for (int step = 0; step < grid->size[axis]; step++) {
        const float *before = sheets + step % 2 * area;
        float *after = sheets + (step + 1) % 2 * area;
        ptrdiff_t slice = (backwards ? grid->size[axis] - 1 - step : step) * strides[axis];
        for (int v = 0; v < grid->size[outer]; v++) {
            ptrdiff_t at = (v + 1) * width + 1;
            ptrdiff_t cell = slice + v * strides[outer];
            pass_row(before + at, after + at, width, grid->size[inner], clarity + cell,
                     grid->light + cell, strides[inner], weight);
        }
    }
}

static ambient_grid fit_grid(box bounds, float cell) {
    vec3 size = vec3_sub(bounds.high, bounds.low);
    cell = max_float(cell, max_float(size.x, max_float(size.y, size.z)) / LONGEST_SIDE);
    ambient_grid grid = {.cell = cell};
    float origin[3];
    for (int axis = 0; axis < 3; axis++) {
        origin[axis] = (floorf(vec3_axis(bounds.low, axis) / cell) - BORDER) * cell;
        grid.size[axis] =
            clamp_to_int(vec3_axis(size, axis) / cell, 0, LONGEST_SIDE) + 2 * BORDER + 2;
    }
    grid.origin = (vec3){origin[0], origin[1], origin[2]};
    return grid;
}

bool find_ambient(mane_call *call, const stage *set, box reach, float cell, ambient_grid *out) {
    box bounds = box_intersection(box_union(set->hair_bounds, set->mesh_bounds), reach);
    if (box_is_empty(bounds)) {
        *out = (ambient_grid){0};
        return true;
    }
    *out = fit_grid(bounds, cell);
    size_t side = LONGEST_SIDE + 2 * BORDER + 4;
    out->light = mane_scratch(call, cell_count(out), sizeof(float));
    float *clarity = mane_scratch(call, cell_count(out), sizeof *clarity);
    float *sheets = mane_scratch(call, 2 * side * side + 4, sizeof *sheets);
    if (!out->light || !clarity || !sheets || !find_clarity(call, set, bounds, out, clarity)) {
        return false;
    }
    memset(out->light, 0, cell_count(out) * sizeof(float));
    for (int axis = 0; axis < 3; axis++) {
        bool vertical = axis == (int)call->scene->up;
        sweep(out, clarity, axis, true, vertical ? 0.26f : 0.16f, sheets);
        sweep(out, clarity, axis, false, vertical ? 0.10f : 0.16f, sheets);
    }
    mane_scratch_free(call, clarity);
    return true;
}
