/* Picks triangles in proportion to area times density by descending a binary tree, with a new
 * random number at each level. Inverting a cumulative table (CDF) would be quicker, but there a
 * change to one area shifts every later boundary. Here a sample changes only if a branch
 * probability on its own path crosses its random number, so rounding, a nudged vertex or a
 * retouched map leaves nearly every root in place. */
#include "sampler.h"

#include "math/random.h"
#include "strands/maps.h"

#include <string.h>

enum { STREAM_PLACE = 0x73630000 };

typedef struct density_map {
    const float *per_point, *per_corner, *per_face;
    painted_map painted;
} density_map;

/* Reads the map from the rest mesh, or else from the animated mesh if that has the same
 * elements. */
static bool read_density_map(mane_call *call, const mesh_view *rest, const char *param,
                             const char *name, density_map *out) {
    const mane_value *meshes[] = {rest->value, mane_input(call, "mesh")};
    const char *domains[] = {MANE_POINT, MANE_CORNER, MANE_FACE};
    size_t counts[] = {rest->point_count, rest->corner_count, rest->face_count};
    const float **slots[] = {&out->per_point, &out->per_corner, &out->per_face};
    *out = (density_map){0};
    for (size_t i = 0; i < 6; i++) {
        const mane_array *array = mane_get(call, meshes[i / 3], domains[i % 3], name);
        if (array && array->count == counts[i % 3]) {
            *slots[i % 3] = channel_floats(call, array, name, param);
            out->painted = find_painted_map(call, meshes[i / 3], name);
            return *slots[i % 3] != NULL;
        }
    }
    return name[0] == '\0' || fail_missing_attribute(call, rest->value, param, name);
}

/* What multiplies `density`: its sibling, and its own channel and expression. */
typedef struct density_maps {
    density_map factors[3];
} density_maps;

static bool read_density_maps(mane_call *call, const mesh_view *rest, density_maps *out) {
    const mane_map *map = mane_param_map(call, "density");
    out->factors[2] =
        (density_map){.per_point = map && map->computed ? map->computed->array->data : NULL};
    return read_density_map(call, rest, "density_channel", mane_param_text(call, "density_channel"),
                            &out->factors[0]) &&
           read_density_map(call, rest, "density", map ? map->channel : "", &out->factors[1]);
}

static float corner_density(const density_maps *maps, const triangulation *triangles, size_t t,
                            int corner) {
    float value = 1;
    for (const density_map *map = maps->factors; map < maps->factors + MANE_COUNT(maps->factors);
         map++) {
        value *= map->per_point    ? map->per_point[triangles->points[t].at[corner]]
                 : map->per_corner ? map->per_corner[triangles->corners[t].at[corner]]
                 : map->per_face   ? map->per_face[triangles->faces[t]]
                                   : 1;
    }
    return clamp_float(value, 0, 1e30f);
}

static double triangle_area(const vec3 *P, triangle points) {
    vec3 origin = P[points.at[0]];
    return vec3_length(
               vec3_cross(vec3_sub(P[points.at[1]], origin), vec3_sub(P[points.at[2]], origin))) /
           2;
}

/* Over the texels of the finest grid. Each counts once for each small triangle at it. */
static double mean_of_texels(const sampler *from, size_t t, int32_t level) {
    static const int meeting[] = {6, 3, 1};
    double sum = 0;
    for (int32_t j = 0; j <= level; j++) {
        for (int32_t i = 0; i + j <= level; i++) {
            anchor at = {(int32_t)t, (float)i / (float)level, (float)j / (float)level};
            float density = density_at(from, at);
            sum += (double)density * meeting[(i == 0) + (j == 0) + (i + j == level)];
            from->fine[t].highest = max_float(from->fine[t].highest, density);
        }
    }
    return sum / (3.0 * level * level);
}

/* Fills in the triangle's densities, and returns their mean. */
static double weigh_triangle(const sampler *from, const density_maps *maps, size_t t) {
    density_maps unpainted;
    int32_t level = 0;
    if (from->fine) {
        unpainted = *maps;
        maps = &unpainted;
        from->fine[t] = (fine_density){0};
        for (size_t k = 0; k < PAINTED_FACTORS; k++) {
            const texel_grid *grid = grid_of(&from->painted[k], from->triangles, t);
            from->fine[t].grids[k] = grid;
            unpainted.factors[k].per_point = grid ? NULL : unpainted.factors[k].per_point;
            level = grid && grid->level > level ? grid->level : level;
        }
    }
    vec3 d = {corner_density(maps, from->triangles, t, 0),
              corner_density(maps, from->triangles, t, 1),
              corner_density(maps, from->triangles, t, 2)};
    from->densities[t] = d;
    return level ? mean_of_texels(from, t, level) : ((double)d.x + d.y + d.z) / 3;
}

bool make_sampler(mane_call *call, const mesh_view *rest, const triangulation *triangles,
                  sampler *out) {
    size_t leaves = 1;
    while (leaves < triangles->count) {
        leaves *= 2;
    }
    *out = (sampler){.mesh = rest,
                     .triangles = triangles,
                     .seed = mane_param_int(call, "seed"),
                     .densities = mane_scratch(call, triangles->count, sizeof(vec3)),
                     .left_share = mane_scratch(call, leaves, sizeof(uint32_t)),
                     .leaf_count = leaves};
    double *weights = mane_scratch(call, 2 * leaves, sizeof *weights);
    density_maps maps;
    if (!out->densities || !out->left_share || !weights || !read_density_maps(call, rest, &maps)) {
        return false;
    }
    out->painted[0] = maps.factors[0].painted;
    out->painted[1] = maps.factors[1].painted;
    if ((out->painted[0].grids || out->painted[1].grids) &&
        !(out->fine = mane_scratch(call, triangles->count, sizeof *out->fine))) {
        return false;
    }
    memset(weights, 0, 2 * leaves * sizeof *weights);
    for (size_t t = 0; t < triangles->count; t++) {
        double mean = weigh_triangle(out, &maps, t);
        weights[leaves + t] = mean * triangle_area(rest->P, triangles->points[t]);
        out->mean_density += mean * weights[leaves + t];
    }
    for (size_t node = leaves - 1; node > 0; node--) {
        weights[node] = weights[2 * node] + weights[2 * node + 1];
        double share = weights[2 * node] / weights[node];
        out->left_share[node] = share > 0 ? (uint32_t)(share * 0x1p31) : 0;
    }
    out->weighted_area = weights[1];
    out->mean_density /= out->weighted_area;
    mane_scratch_free(call, weights);
    return out->weighted_area < INFINITY ||
           mane_fail(call, "the mesh's area is too large to measure; check its scale");
}

static uint64_t next_bits(uint64_t *state) {
    *state += 0x9e3779b97f4a7c15u;
    return random_mix(*state);
}

static float unit_from(uint64_t bits) {
    return (float)(bits & 0x1fffff) * 0x1p-21f;
}

/* Samples a density that is linear over the triangle. It is a mixture of three Dirichlet(2, 1, 1)
 * distributions, one for each corner. Three uniform numbers cut [0, 1] into four pieces, and the
 * chosen corner's barycentric weight is two of them. */
static anchor place_in_triangle(int32_t index, vec3 density, uint64_t *state) {
    uint64_t bits = next_bits(state);
    float a = unit_from(bits);
    float b = unit_from(bits >> 21);
    float c = unit_from(bits >> 42);
    float low = min_float(min_float(a, b), c);
    float middle = max_float(min_float(a, b), min_float(max_float(a, b), c));
    float pick = unit_from(next_bits(state)) * (density.x + density.y + density.z);
    const anchor towards[3] = {
        {index, low, middle - low}, {index, 1 - middle, low}, {index, low, 1 - middle}};
    return towards[(pick >= density.x) + (pick >= density.x + density.y)];
}

/* By rejection, which leaves a root where it is while the paint under it stays. A triangle is
 * chosen in proportion to its mean, so the ones that take many tries seldom are. */
static anchor place_by_paint(const sampler *from, int32_t index, uint64_t *state) {
    enum { MOST_TRIES = 1 << 22 };
    anchor at = {index, 0, 0};
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        uint64_t bits = next_bits(state);
        float u = unit_from(bits);
        float v = unit_from(bits >> 21);
        at = u + v > 1 ? (anchor){index, 1 - u, 1 - v} : (anchor){index, u, v};
        if (unit_from(bits >> 42) * from->fine[index].highest < density_at(from, at)) {
            break;
        }
    }
    return at;
}

/* All candidates descend the tree together, so that their cache misses overlap. */
static void descend(const sampler *from, uint64_t *states, uint32_t count, anchor *places) {
    size_t nodes[MAX_ATTEMPTS];
    for (uint32_t i = 0; i < count; i++) {
        nodes[i] = 1;
    }
    const uint32_t *left_share = from->left_share;
    for (size_t level = from->leaf_count; level > 1; level /= 2) {
        for (uint32_t i = 0; i < count; i++) {
            uint32_t number = (uint32_t)(next_bits(&states[i]) >> 33);
            nodes[i] = 2 * nodes[i] + (number >= left_share[nodes[i]]);
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        size_t index = nodes[i] - from->leaf_count;
        places[i] = from->fine && from->fine[index].highest > 0
                        ? place_by_paint(from, (int32_t)index, &states[i])
                        : place_in_triangle((int32_t)index, from->densities[index], &states[i]);
    }
}

void draw_places(const sampler *from, int32_t id, uint32_t attempts, anchor *places) {
    uint64_t states[MAX_ATTEMPTS];
    for (uint32_t i = 0; i < attempts; i++) {
        states[i] = random_bits(from->seed, id, STREAM_PLACE + i);
    }
    descend(from, states, attempts, places);
}

void draw_first_places(const sampler *from, size_t begin, size_t end, anchor *places) {
    uint64_t states[MAX_ATTEMPTS];
    for (size_t first = begin; first < end; first += MAX_ATTEMPTS) {
        uint32_t count = end - first < MAX_ATTEMPTS ? (uint32_t)(end - first) : MAX_ATTEMPTS;
        for (uint32_t i = 0; i < count; i++) {
            states[i] = random_bits(from->seed, (int32_t)(first + i), STREAM_PLACE);
        }
        descend(from, states, count, places + first);
    }
}
