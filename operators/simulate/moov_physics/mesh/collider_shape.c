/* Finds which triangles are neighbours and which parts are solid. Points in one place count as
 * one, since files split them along seams. */
#include "collider.h"

#include "welding.h"

#include <stdlib.h>
#include <string.h>

/* A part is solid while its holes are smaller than this share of its area. A hemisphere has 0.5.
 * A hole counts as a fan from a point of its rim, so the open ends of a fold do not cancel. */
#define SOLID_HOLE_SHARE 0.2

typedef struct sorted_edge {
    int32_t low, high, edge;
} sorted_edge;

/* Triangles of one part, and points on the rim of one hole, are sets of a union-find. */
typedef struct part {
    double area, holes;
} part;

typedef struct topology {
    const mesh_view *mesh;
    triangulation split;
    int32_t *welded, *opposite;
} topology;

static int compare_edges(const void *left, const void *right) {
    const sorted_edge *a = left;
    const sorted_edge *b = right;
    return a->low != b->low     ? ORDER(a->low, b->low)
           : a->high != b->high ? ORDER(a->high, b->high)
                                : ORDER(a->edge, b->edge);
}

static int32_t start_of(const topology *mesh, int32_t edge) {
    return mesh->welded[mesh->split.points[edge / 3].at[edge % 3]];
}

static bool is_collapsed(const topology *mesh, int32_t edge) {
    int32_t a = start_of(mesh, edge);
    int32_t b = start_of(mesh, next_edge(edge));
    int32_t c = start_of(mesh, next_edge(next_edge(edge)));
    return a == b || b == c || c == a;
}

/* Edges are twins when exactly two share their ends, running opposite ways. */
static bool pair_edges(mane_call *call, const topology *mesh) {
    sorted_edge *edges = mane_scratch(call, 3 * mesh->split.count, sizeof *edges);
    if (!edges) {
        return false;
    }
    size_t count = 0;
    for (int32_t edge = 0; (size_t)edge < 3 * mesh->split.count; edge++) {
        int32_t a = start_of(mesh, edge);
        int32_t b = start_of(mesh, next_edge(edge));
        mesh->opposite[edge] = NO_EDGE;
        if (!is_collapsed(mesh, edge)) {
            edges[count++] = (sorted_edge){a < b ? a : b, a < b ? b : a, edge};
        }
    }
    qsort(edges, count, sizeof *edges, compare_edges);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && edges[end].low == edges[first].low &&
               edges[end].high == edges[first].high) {
            end++;
        }
        int32_t a = edges[first].edge;
        int32_t b = edges[end - 1].edge;
        if (end - first == 2 && start_of(mesh, a) != start_of(mesh, b)) {
            mesh->opposite[a] = b;
            mesh->opposite[b] = a;
        }
    }
    return true;
}

static int32_t *make_sets(mane_call *call, size_t count) {
    int32_t *parent = mane_scratch(call, count, sizeof *parent);
    for (size_t i = 0; parent && i < count; i++) {
        parent[i] = (int32_t)i;
    }
    return parent;
}

static vec3 doubled_area(const topology *mesh, int32_t edge, int32_t apex) {
    const vec3 *P = mesh->mesh->P;
    return vec3_cross(vec3_sub(P[start_of(mesh, edge)], P[apex]),
                      vec3_sub(P[start_of(mesh, next_edge(edge))], P[apex]));
}

/* Leaves each triangle in `part_sets` with the one that stands for its part. */
static bool find_solids(mane_call *call, const topology *mesh, int32_t *part_sets, uint8_t *solid) {
    int32_t count = (int32_t)mesh->split.count;
    size_t point_count = mesh->mesh->point_count;
    int32_t *hole_sets = make_sets(call, point_count);
    part *parts = mane_scratch(call, mesh->split.count, sizeof *parts);
    if (!hole_sets || !parts) {
        return false;
    }
    memset(parts, 0, mesh->split.count * sizeof *parts);
    for (int32_t t = 0; t < count; t++) {
        part_sets[t] = t;
    }
    for (int32_t edge = 0; edge < 3 * count; edge++) {
        if (mesh->opposite[edge] != NO_EDGE) {
            join_sets(part_sets, edge / 3, mesh->opposite[edge] / 3);
        } else {
            join_sets(hole_sets, start_of(mesh, edge), start_of(mesh, next_edge(edge)));
        }
    }
    for (int32_t edge = 0; edge < 3 * count; edge++) {
        int32_t owner = set_of(part_sets, edge / 3);
        if (edge % 3 == 0) {
            parts[owner].area += vec3_length(doubled_area(mesh, edge, start_of(mesh, edge + 2)));
        }
        if (mesh->opposite[edge] == NO_EDGE && !is_collapsed(mesh, edge)) {
            int32_t rim = set_of(hole_sets, start_of(mesh, edge));
            parts[owner].holes += vec3_length(doubled_area(mesh, edge, rim));
        }
    }
    for (int32_t t = 0; t < count; t++) {
        part_sets[t] = set_of(part_sets, t);
        const part *owner = &parts[part_sets[t]];
        solid[t] = owner->holes < SOLID_HOLE_SHARE * owner->area;
    }
    return true;
}

mane_value *make_collider_shape(mane_call *call, const mesh_view *mesh) {
    topology found = {.mesh = mesh, .welded = weld_points(call, mesh)};
    mane_value *shape = mane_create(call, MANE_RECORD);
    if (!found.welded || !triangulate(call, mesh, &found.split)) {
        return NULL;
    }
    size_t count = found.split.count;
    found.opposite = add_ints(call, shape, MANE_WHOLE, "opposite", 3 * count);
    triangle *triangles = mane_add(call, shape, MANE_WHOLE, "triangles", MANE_I32, 3, count);
    uint8_t *solid = mane_add(call, shape, MANE_WHOLE, "solid", MANE_U8, 1, count);
    int32_t *parts = add_ints(call, shape, MANE_WHOLE, "parts", count);
    bvh tree;
    if (!found.opposite || !triangles || !solid || !parts || !pair_edges(call, &found) ||
        !find_solids(call, &found, parts, solid) ||
        !bvh_build(call, found.split.points, count, mesh->P, &tree) ||
        !bvh_store(call, shape, &tree) || !mane_refer(call, shape, "mesh", mesh->value)) {
        return NULL;
    }
    memcpy(triangles, found.split.points, count * sizeof *triangles);
    return shape;
}

static bool same_ints(const int32_t *a, const int32_t *b, size_t count) {
    return a == b || memcmp(a, b, count * sizeof *a) == 0;
}

bool same_faces(const mesh_view *a, const mesh_view *b) {
    return a->point_count == b->point_count && a->face_count == b->face_count &&
           same_ints(a->offsets, b->offsets, b->face_count + 1) &&
           same_ints(a->vertices, b->vertices, b->corner_count);
}

bool shape_fits(const mane_call *call, const mane_value *shape, const mesh_view *mesh) {
    mesh_view made_from = view_mesh(call, mane_referred(call, shape, "mesh"));
    return same_faces(&made_from, mesh);
}
