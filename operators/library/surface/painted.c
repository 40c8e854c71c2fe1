#include "surface/painted.h"

#include "values/attributes.h"

#include <stdio.h>

typedef struct table_name {
    char text[LONGEST_MAP_NAME + 32];
} table_name;

static table_name name_of(const char *map, const char *table) {
    table_name name;
    (void)snprintf(name.text, sizeof name.text, "paint:%.*s:%s", LONGEST_MAP_NAME + 1, map, table);
    return name;
}

texel_blend texels_around(int32_t level, float u, float v) {
    int32_t j = clamp_to_int(v * (float)level, 0, level - 1);
    int32_t i = clamp_to_int(u * (float)level, 0, level - 1 - j);
    float a = u * (float)level - (float)i;
    float b = v * (float)level - (float)j;
    int32_t along_u = texel_index(level, i + 1, j);
    int32_t along_v = texel_index(level, i, j + 1);
    if (a + b > 1 && i + j + 1 < level) {
        return (texel_blend){{along_v + 1, along_u, along_v}, {a + b - 1, 1 - b, 1 - a}};
    }
    return (texel_blend){{along_u - 1, along_u, along_v}, {1 - a - b, a, b}};
}

int32_t leading_texel(texel_blend blend, const float *texels, size_t stride) {
    int32_t leader = blend.index[0];
    float most = 0;
    for (int k = 0; k < 3; k++) {
        float weight = 0;
        for (int other = 0; other < 3; other++) {
            bool agrees = texels[blend.index[other] * stride] == texels[blend.index[k] * stride];
            weight += agrees ? blend.weight[other] : 0;
        }
        leader = weight > most ? blend.index[k] : leader;
        most = max_float(weight, most);
    }
    return leader;
}

static const mane_array *table_of(const mane_call *call, const mane_value *mesh, const char *map,
                                  const char *table) {
    return mane_get(call, mesh, MANE_WHOLE, name_of(map, table).text);
}

static bool has_form(const mane_array *array, mane_scalar scalar, size_t components) {
    return array && array->scalar == scalar && array->components == components;
}

painted_map find_painted_map(mane_call *call, const mane_value *mesh, const char *name) {
    const mane_array *grids = table_of(call, mesh, name, "grids");
    const mane_array *faces = table_of(call, mesh, name, "faces");
    const mane_array *texels = table_of(call, mesh, name, "texels");
    const mane_array *points = mane_get(call, mesh, MANE_POINT, name);
    if (!points || !has_form(grids, MANE_I32, sizeof(texel_grid) / 4) ||
        !has_form(faces, MANE_I32, 1) || faces->count == 0 ||
        points->components > (points->scalar == MANE_I32 ? 1u : 3u) ||
        !has_form(texels, MANE_F32, points->components)) {
        return (painted_map){0};
    }
    if (!same_array(table_of(call, mesh, name, "vertices"),
                    mane_get(call, mesh, MANE_WHOLE, "vertices"))) {
        mane_report(call, MANE_WARNING,
                    "the faces have changed since \"%s\" was painted, so it is only as fine as the "
                    "mesh; put `paint` after the node that changes them",
                    name);
        return (painted_map){0};
    }
    if (!same_array(table_of(call, mesh, name, "points"), points)) {
        return (painted_map){0};
    }
    return (painted_map){
        grids->data,      faces->data,   texels->data,       grids->count,
        faces->count - 1, texels->count, texels->components, points->scalar == MANE_I32};
}

/* No type's rules cover the tables, so each grid is checked as it is used. */
const texel_grid *grid_of(const painted_map *map, const triangulation *triangles, size_t index) {
    size_t face = (size_t)triangles->faces[index];
    if (face >= map->face_count) {
        return NULL;
    }
    size_t end = (size_t)map->first_grids[face + 1];
    for (size_t g = (size_t)map->first_grids[face]; g < end && g < map->grid_count; g++) {
        const texel_grid *grid = &map->grids[g];
        if (memcmp(&grid->corners, &triangles->corners[index], sizeof(triangle)) == 0) {
            bool fits = grid->level >= 1 && grid->level <= FINEST_LEVEL && grid->first >= 0 &&
                        (size_t)grid->first + texels_at_level(grid->level) <= map->texel_count;
            return fits ? grid : NULL;
        }
    }
    return NULL;
}

/* As differences from the first texel, so that an even map gives its value exactly. */
void sample_grid(const painted_map *map, const texel_grid *grid, float u, float v, float *value) {
    size_t stride = map->components;
    const float *texels = map->texels + (size_t)grid->first * stride;
    texel_blend blend = texels_around(grid->level, u, v);
    if (map->labels) {
        *value = texels[leading_texel(blend, texels, 1)];
        return;
    }
    for (size_t c = 0; c < stride; c++) {
        float first = texels[blend.index[0] * stride + c];
        value[c] = first + blend.weight[1] * (texels[blend.index[1] * stride + c] - first) +
                   blend.weight[2] * (texels[blend.index[2] * stride + c] - first);
    }
}

bool add_painted_map(mane_call *call, mane_value *mesh, const char *name,
                     const mane_value *tables) {
    const struct {
        const char *name;
        const mane_array *array;
    } parts[] = {{"grids", mane_get(call, tables, MANE_WHOLE, "grids")},
                 {"faces", mane_get(call, tables, MANE_WHOLE, "faces")},
                 {"texels", mane_get(call, tables, MANE_WHOLE, "texels")},
                 {"points", mane_get(call, mesh, MANE_POINT, name)},
                 {"vertices", mane_get(call, mesh, MANE_WHOLE, "vertices")}};
    for (size_t i = 0; i < MANE_COUNT(parts); i++) {
        if (!mane_share(call, mesh, MANE_WHOLE, name_of(name, parts[i].name).text,
                        parts[i].array)) {
            return false;
        }
    }
    return true;
}
