/* Copies a mesh's attributes from places that were found at rest, so animated maps come along. */
#include "replant.h"

#include "values/attributes.h"

#include <string.h>

const vec3 *points_and_middles(mane_call *call, const mesh_view *mesh) {
    vec3 *places = mane_scratch(call, mesh->point_count + mesh->face_count, sizeof *places);
    if (!places) {
        return NULL;
    }
    memcpy(places, mesh->P, mesh->point_count * sizeof *places);
    for (size_t face = 0; face < mesh->face_count; face++) {
        vec3 middle = {0, 0, 0};
        for (int32_t first = mesh->offsets[face], c = first; c < mesh->offsets[face + 1]; c++) {
            middle = vec3_lerp(middle, mesh->P[mesh->vertices[c]], 1 / (float)(c - first + 1));
        }
        places[mesh->point_count + face] = middle;
    }
    return places;
}

bool bind_maps(mane_call *call, mane_value *binding, const skin *from, const mesh_view *onto,
               const anchor *anchors) {
    triangle *sources = add_table(call, binding, "sources", onto->point_count, sizeof *sources);
    vec3 *weights = add_vec3s(call, binding, MANE_WHOLE, "weights", onto->point_count);
    int32_t *faces = add_ints(call, binding, MANE_WHOLE, "faces", onto->face_count);
    const int32_t counts[] = {(int32_t)from->mesh.point_count, (int32_t)from->mesh.face_count};
    if (!sources || !weights || !faces) {
        return false;
    }
    for (int32_t p = 0; (size_t)p < onto->point_count; p++) {
        anchor at = anchors[p];
        sources[p] = at.triangle < 0 ? (triangle){{p, p, p}} : from->triangles.points[at.triangle];
        weights[p] = (vec3){1 - at.u - at.v, at.u, at.v};
    }
    for (size_t face = 0; face < onto->face_count; face++) {
        int32_t found = anchors[onto->point_count + face].triangle;
        faces[face] = found < 0 ? (int32_t)face : from->triangles.faces[found];
    }
    return keep_table(call, binding, "counts", counts, 2, sizeof *counts);
}

static bool copy_map(mane_call *call, const mane_value *from, const char *name, mane_value *out) {
    const mane_value *binding = mane_binding(call);
    const mane_array *per_point = mane_get(call, from, MANE_POINT, name);
    const mane_array *per_face = mane_get(call, from, MANE_FACE, name);
    if (strcmp(name, "P") == 0 || (!per_point && !per_face)) {
        return mane_fail(
            call,
            "names: \"%s\" is no map on the points or faces of `geometry`; list those to copy",
            name);
    }
    const mane_array *faces = mane_get(call, binding, MANE_WHOLE, "faces");
    stencils blend = {.count = array_count(call, binding, MANE_WHOLE, "sources"),
                      .width = 3,
                      .sources = array_data(call, binding, MANE_WHOLE, "sources"),
                      .weights = array_data(call, binding, MANE_WHOLE, "weights")};
    return mane_share(call, out, MANE_CORNER, name, NULL) &&
           mane_share(call, out, per_point ? MANE_FACE : MANE_POINT, name, NULL) &&
           (per_point ? blend_attribute(call, out, MANE_POINT, name, per_point, &blend)
                      : gather_attribute(call, out, MANE_FACE, name, per_face, faces->data,
                                         faces->count));
}

static bool check_counts(mane_call *call, const char *port, const mane_value *value, size_t points,
                         size_t faces) {
    mesh_view mesh = view_mesh(call, value);
    return check_bound_count(call, port, "points", mesh.point_count, points) &&
           check_bound_count(call, port, "faces", mesh.face_count, faces);
}

bool output_maps(mane_call *call, const mane_value *onto) {
    const mane_value *binding = mane_binding(call);
    const mane_value *from = mane_input(call, "geometry");
    const int32_t *counts = array_data(call, binding, MANE_WHOLE, "counts");
    const char *names = mane_param_text(call, "names");
    char *rest = mane_scratch(call, strlen(names) + 1, 1);
    mane_value *out = mane_copy(call, onto);
    if (!rest || !check_counts(call, "geometry", from, (size_t)counts[0], (size_t)counts[1]) ||
        !check_counts(call, "mesh", onto, array_count(call, binding, MANE_WHOLE, "sources"),
                      array_count(call, binding, MANE_WHOLE, "faces"))) {
        return false;
    }
    memcpy(rest, names, strlen(names) + 1);
    while (rest) {
        char *name = strsep(&rest, ",");
        if (!copy_map(call, from, name + strspn(name, " "), out)) {
            return false;
        }
    }
    return mane_output(call, "geometry", out);
}
