#include "values/parts.h"

#include "values/welding.h"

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

static int compare_edges(const void *left, const void *right) {
    const sorted_edge *a = left;
    const sorted_edge *b = right;
    return a->low != b->low     ? ORDER(a->low, b->low)
           : a->high != b->high ? ORDER(a->high, b->high)
                                : ORDER(a->edge, b->edge);
}

static int32_t start_of(const mesh_parts *mesh, int32_t edge) {
    return mesh->welded[mesh->split.points[edge / 3].at[edge % 3]];
}

static bool is_collapsed(const mesh_parts *mesh, int32_t edge) {
    int32_t a = start_of(mesh, edge);
    int32_t b = start_of(mesh, next_edge(edge));
    int32_t c = start_of(mesh, next_edge(next_edge(edge)));
    return a == b || b == c || c == a;
}

/* Edges are twins when exactly two share their ends, running opposite ways. */
static bool pair_edges(mane_call *call, const mesh_parts *mesh) {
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

static vec3 doubled_area(const mesh_parts *mesh, int32_t edge, int32_t apex) {
    const vec3 *P = mesh->P;
    return vec3_cross(vec3_sub(P[start_of(mesh, edge)], P[apex]),
                      vec3_sub(P[start_of(mesh, next_edge(edge))], P[apex]));
}

static bool find_solids(mane_call *call, const mesh_parts *mesh) {
    int32_t *part_sets = mesh->parts;
    int32_t count = (int32_t)mesh->split.count;
    size_t point_count = mesh->point_count;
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
        mesh->solid[t] = owner->holes < SOLID_HOLE_SHARE * owner->area;
    }
    return true;
}

static bool start_parts(mane_call *call, const mesh_view *mesh, int32_t *welded, mesh_parts *out) {
    *out = (mesh_parts){mesh->P, mesh->point_count, .welded = welded};
    if (!welded || !triangulate(call, mesh, &out->split)) {
        return false;
    }
    out->opposite = mane_scratch(call, 3 * out->split.count, sizeof *out->opposite);
    out->parts = mane_scratch(call, out->split.count, sizeof *out->parts);
    out->solid = mane_scratch(call, out->split.count, sizeof *out->solid);
    return !mane_stopped(call) && pair_edges(call, out);
}

bool find_parts(mane_call *call, const mesh_view *mesh, mesh_parts *out) {
    return start_parts(call, mesh, weld_points(call, mesh), out) && find_solids(call, out);
}

bool find_parts_by_seams(mane_call *call, const mesh_view *mesh, mesh_parts *out) {
    const int32_t *twins = weld_points(call, mesh);
    if (!twins || !start_parts(call, mesh, make_sets(call, mesh->point_count), out)) {
        return false;
    }
    for (size_t edge = 0; edge < 3 * out->split.count; edge++) {
        int32_t point = out->split.points[edge / 3].at[edge % 3];
        out->welded[point] = out->opposite[edge] == NO_EDGE ? twins[point] : out->welded[point];
    }
    return pair_edges(call, out) && find_solids(call, out);
}

/* Taken from a point of each part, so that holes matter little. */
const double *measure_solids(mane_call *call, const triangle *triangles, size_t count,
                             const vec3 *P, const int32_t *parts, const uint8_t *solid) {
    double *volumes = mane_scratch(call, count, sizeof *volumes);
    if (volumes) {
        memset(volumes, 0, count * sizeof *volumes);
    }
    for (size_t t = 0; volumes && t < count; t++) {
        if (solid[t]) {
            const int32_t *at = triangles[t].at;
            vec3 apex = P[triangles[parts[t]].at[0]];
            volumes[parts[t]] +=
                vec3_dot(vec3_sub(P[at[0]], apex),
                         vec3_cross(vec3_sub(P[at[1]], apex), vec3_sub(P[at[2]], apex)));
        }
    }
    return volumes;
}
