#include "skin_map.h"

skin_map find_skin_map(mane_call *call, const skin *on, const mane_value *mesh, const char *name) {
    const char *domains[] = {MANE_POINT, MANE_CORNER, MANE_FACE};
    const size_t counts[] = {on->rest.point_count, on->rest.corner_count, on->rest.face_count};
    const triangle *elements[] = {on->triangles.points, on->triangles.corners, NULL};
    for (size_t d = 0; d < MANE_COUNT(domains); d++) {
        const mane_array *array = mane_get(call, mesh, domains[d], name);
        if (array && array->count == counts[d]) {
            return (skin_map){array, domains[d], &on->triangles, elements[d],
                              find_painted_map(call, mesh, name)};
        }
    }
    return (skin_map){0};
}

static float blend_corners(const skin_map *map, anchor at, size_t component) {
    float corners[3];
    for (int k = 0; k < 3; k++) {
        size_t element = (size_t)(map->elements ? map->elements[at.triangle].at[k]
                                                : map->triangles->faces[at.triangle]);
        corners[k] = (float)array_number(map->array, element * map->array->components + component);
    }
    if (map->array->scalar != MANE_F32 && map->array->scalar != MANE_F64) {
        return corners[leading_texel(texels_around(1, at.u, at.v), corners, 1)];
    }
    return corners[0] + at.u * (corners[1] - corners[0]) + at.v * (corners[2] - corners[0]);
}

void sample_skin_map(const skin_map *map, anchor at, float *value, size_t room) {
    const texel_grid *grid = grid_of(&map->painted, map->triangles, (size_t)at.triangle);
    float fine[3];
    if (grid) {
        sample_grid(&map->painted, grid, at.u, at.v, fine);
    }
    for (size_t c = 0; c < room && c < map->array->components; c++) {
        value[c] = grid ? fine[c] : blend_corners(map, at, c);
    }
}
