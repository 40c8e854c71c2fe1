#include "values/welding.h"

#include <stdlib.h>

typedef struct sorted_point {
    vec3 place;
    int32_t index;
} sorted_point;

static int compare_places(vec3 a, vec3 b) {
    return a.x != b.x ? ORDER(a.x, b.x) : a.y != b.y ? ORDER(a.y, b.y) : ORDER(a.z, b.z);
}

static int compare_points(const void *left, const void *right) {
    const sorted_point *a = left;
    const sorted_point *b = right;
    int order = compare_places(a->place, b->place);
    return order ? order : ORDER(a->index, b->index);
}

int32_t *weld_points(mane_call *call, const mesh_view *mesh) {
    sorted_point *points = mane_scratch(call, mesh->point_count, sizeof *points);
    int32_t *welded = mane_scratch(call, mesh->point_count, sizeof *welded);
    if (!points || !welded) {
        return NULL;
    }
    for (size_t i = 0; i < mesh->point_count; i++) {
        points[i] = (sorted_point){mesh->P[i], (int32_t)i};
    }
    qsort(points, mesh->point_count, sizeof *points, compare_points);
    for (size_t i = 0, first = 0; i < mesh->point_count; i++) {
        first = compare_places(points[i].place, points[first].place) == 0 ? first : i;
        welded[points[i].index] = points[first].index;
    }
    return welded;
}

int32_t *make_sets(mane_call *call, size_t count) {
    int32_t *parent = mane_scratch(call, count, sizeof *parent);
    for (size_t i = 0; parent && i < count; i++) {
        parent[i] = (int32_t)i;
    }
    return parent;
}
