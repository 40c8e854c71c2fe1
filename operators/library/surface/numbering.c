/* Two poses of a mesh must number their points alike, and only their faces can tell. */
#include "surface/numbering.h"

#include "values/attributes.h"
#include "values/buckets.h"

#include <string.h>

/* An edge for each corner, listed under its lower point. */
typedef struct edge_list {
    buckets by_lower;
    int32_t *higher;
} edge_list;

static bool list_edges(mane_call *call, const mane_value *mesh, size_t point_count,
                       edge_list *out) {
    const int32_t *offsets = array_data(call, mesh, MANE_WHOLE, "offsets");
    const int32_t *vertices = array_data(call, mesh, MANE_WHOLE, "vertices");
    size_t face_count = array_count(call, mesh, MANE_WHOLE, "offsets") - 1;
    size_t count = array_count(call, mesh, MANE_WHOLE, "vertices");
    int32_t *lower = mane_scratch(call, count, sizeof *lower);
    out->higher = mane_scratch(call, count, sizeof *out->higher);
    if (!lower || !out->higher) {
        return false;
    }
    for (size_t face = 0; face < face_count; face++) {
        for (int32_t corner = offsets[face]; corner < offsets[face + 1]; corner++) {
            int32_t a = vertices[corner];
            int32_t b = vertices[corner + 1 < offsets[face + 1] ? corner + 1 : offsets[face]];
            lower[corner] = a == b ? -1 : a < b ? a : b;
            out->higher[corner] = a < b ? b : a;
        }
    }
    return fill_buckets(call, lower, count, point_count, &out->by_lower);
}

/* `marks` has room for each point. */
static bool has_all_edges(const edge_list *whole, const edge_list *part, size_t point_count,
                          int32_t *marks) {
    memset(marks, 0xff, point_count * sizeof *marks);
    for (int32_t point = 0; (size_t)point < point_count; point++) {
        const int32_t *own = whole->by_lower.offsets + point;
        for (int32_t k = own[0]; k < own[1]; k++) {
            marks[whole->higher[whole->by_lower.items[k]]] = point;
        }
        const int32_t *wanted = part->by_lower.offsets + point;
        for (int32_t k = wanted[0]; k < wanted[1]; k++) {
            if (marks[part->higher[part->by_lower.items[k]]] != point) {
                return false;
            }
        }
    }
    return true;
}

bool check_numbering(mane_call *call, const mane_value *rest, const char *port) {
    const mane_value *mesh = mane_input(call, port);
    if (same_or_both_absent(call, rest, mesh, MANE_WHOLE, "vertices")) {
        return true;
    }
    size_t point_count = array_count(call, mesh, MANE_POINT, "P");
    int32_t *marks = mane_scratch(call, point_count, sizeof *marks);
    edge_list before;
    edge_list now;
    if (!marks || !list_edges(call, rest, point_count, &before) ||
        !list_edges(call, mesh, point_count, &now)) {
        return false;
    }
    if (!has_all_edges(&before, &now, point_count, marks) &&
        !has_all_edges(&now, &before, point_count, marks)) {
        mane_report(call, MANE_WARNING,
                    "the faces of %s join other points than in the mesh that it is a pose of; "
                    "unless it is only triangulated differently, its points are renumbered and the "
                    "result is scrambled; export both with the same vertex order",
                    port);
    }
    return true;
}
