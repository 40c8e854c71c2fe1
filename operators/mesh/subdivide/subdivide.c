/* Catmull-Clark subdivision. The binding holds the fine topology, each fine face's coarse one in
 * "faces", and the stencils of each level, so a frame costs only weighted sums.
 *
 * A face-varying (corner) attribute such as `uv` is subdivided as a mesh of its own, in which
 * corners with the same point and value are welded. That keeps a texture from sliding over the
 * smoothed surface, and its seams closed. */
#include "refine.h"

#include "values/derived.h"

#include <string.h>

enum { MAX_LEVELS = 8 };

static const char *const LEVELS[MAX_LEVELS] = {"level 1", "level 2", "level 3", "level 4",
                                               "level 5", "level 6", "level 7", "level 8"};

static topology input_topology(mane_call *call) {
    mesh_view mesh = view_mesh(call, mane_input(call, "geometry"));
    return (topology){mesh.point_count, mesh.face_count, mesh.corner_count, mesh.offsets,
                      mesh.vertices};
}

/* NULL on failure. The result lasts until the callback returns. */
static const mane_array *blended(mane_call *call, const mane_array *source, const stencils *blend) {
    mane_value *holder = mane_create(call, MANE_RECORD);
    return blend_attribute(call, holder, MANE_WHOLE, "values", source, blend)
               ? mane_get(call, holder, MANE_WHOLE, "values")
               : NULL;
}

static bool subdivide_points(mane_call *call, const mane_value *binding,
                             const mane_attribute *attribute, mane_value *out) {
    const mane_array *values = attribute->array;
    for (int level = 0; values && level < mane_param_int(call, "levels"); level++) {
        const mane_value *kept = mane_referred(call, binding, LEVELS[level]);
        stencils blend = {.count = array_count(call, kept, MANE_WHOLE, "offsets") - 1,
                          .offsets = array_data(call, kept, MANE_WHOLE, "offsets"),
                          .sources = array_data(call, kept, MANE_WHOLE, "sources"),
                          .weights = array_data(call, kept, MANE_WHOLE, "weights")};
        values = blended(call, values, &blend);
    }
    return values && mane_share(call, out, MANE_POINT, attribute->name, values);
}

/* Makes each corner's point the first corner that has the same point and value. */
static bool weld_corners(mane_call *call, const mane_array *values, topology *mesh) {
    int32_t *latest = mane_scratch(call, mesh->point_count, sizeof *latest);
    int32_t *earlier = mane_scratch(call, mesh->corner_count, sizeof *earlier);
    int32_t *welded = mane_scratch(call, mesh->corner_count, sizeof *welded);
    if (!latest || !earlier || !welded) {
        return false;
    }
    const char *bytes = values->data;
    size_t size = mane_element_size(values);
    memset(latest, 0xff, mesh->point_count * sizeof *latest);
    for (size_t corner = 0; corner < mesh->corner_count; corner++) {
        int32_t *head = &latest[mesh->vertices[corner]];
        int32_t match = *head;
        while (match >= 0 && memcmp(bytes + match * size, bytes + corner * size, size) != 0) {
            match = earlier[match];
        }
        if (match < 0) {
            earlier[corner] = *head;
            match = *head = (int32_t)corner;
        }
        welded[corner] = match;
    }
    mesh->vertices = welded;
    mesh->point_count = mesh->corner_count;
    return true;
}

static bool subdivide_corners(mane_call *call, const mane_attribute *attribute, mane_value *out) {
    smoothing smooth = mane_param_bool(call, "smooth") ? SMOOTH_INTERIOR : SMOOTH_NOTHING;
    const mane_array *values = attribute->array;
    topology mesh = input_topology(call);
    if (!weld_corners(call, values, &mesh)) {
        return false;
    }
    for (int level = 0; level < mane_param_int(call, "levels"); level++) {
        refinement next;
        values = refine(call, &mesh, smooth, &next) ? blended(call, values, &next.points) : NULL;
        if (!values) {
            return false;
        }
        mesh = next.fine;
    }
    return gather_attribute(call, out, MANE_CORNER, attribute->name, values, mesh.vertices,
                            mesh.corner_count);
}

static bool subdivide_attribute(mane_call *call, const mane_value *binding,
                                const mane_attribute *attribute, mane_value *out) {
    if (strcmp(attribute->domain, MANE_POINT) == 0) {
        return subdivide_points(call, binding, attribute, out);
    }
    if (strcmp(attribute->domain, MANE_CORNER) == 0) {
        return subdivide_corners(call, attribute, out);
    }
    const mane_array *faces = mane_get(call, binding, MANE_WHOLE, "faces");
    return strcmp(attribute->domain, MANE_FACE) == 0
               ? gather_attribute(call, out, MANE_FACE, attribute->name, attribute->array,
                                  faces->data, faces->count)
               : mane_share(call, out, attribute->domain, attribute->name, attribute->array);
}

static bool keep_level(mane_call *call, mane_value *binding, int level, const refinement *next) {
    const stencils *blend = &next->points;
    size_t used = (size_t)blend->offsets[blend->count];
    const mane_array *faces = mane_get(call, binding, MANE_WHOLE, "faces");
    mane_value *kept = mane_create(call, MANE_RECORD);
    return keep_table(call, kept, "offsets", blend->offsets, blend->count + 1, sizeof(int32_t)) &&
           keep_table(call, kept, "sources", blend->sources, used, sizeof(int32_t)) &&
           keep_table(call, kept, "weights", blend->weights, used, sizeof(float)) &&
           mane_refer(call, binding, LEVELS[level], kept) &&
           (faces ? gather_attribute(call, binding, MANE_WHOLE, "faces", faces, next->parent_faces,
                                     next->fine.face_count)
                  : keep_table(call, binding, "faces", next->parent_faces, next->fine.face_count,
                               sizeof(int32_t)));
}

static bool bind(mane_call *call) {
    int levels = mane_param_int(call, "levels");
    smoothing smooth = mane_param_bool(call, "smooth") ? SMOOTH_ALL : SMOOTH_NOTHING;
    topology mesh = input_topology(call);
    if (mesh.corner_count << 2 * levels > MANE_MAX_ELEMENTS) {
        return mane_fail(call,
                         "%d levels give %zu corners, more than the limit of %d; lower levels",
                         levels, mesh.corner_count << 2 * levels, MANE_MAX_ELEMENTS);
    }
    mane_value *binding = mane_create(call, MANE_RECORD);
    for (int level = 0; level < levels; level++) {
        refinement next;
        if (!refine(call, &mesh, smooth, &next) || !keep_level(call, binding, level, &next)) {
            return false;
        }
        mesh = next.fine;
    }
    return keep_table(call, binding, "offsets", mesh.offsets, mesh.face_count + 1, 4) &&
           keep_table(call, binding, "vertices", mesh.vertices, mesh.corner_count, 4) &&
           (levels == 0 || bind_derived(call, binding, "geometry", subdivide_attribute)) &&
           mane_keep(call, binding);
}

static bool evaluate(mane_call *call) {
    const mane_value *coarse = mane_input(call, "geometry");
    if (mane_param_int(call, "levels") == 0) {
        return mane_output(call, "geometry", coarse);
    }
    const mane_value *binding = mane_binding(call);
    mane_value *fine = mane_copy(call, coarse);
    return add_derived(call, "geometry", subdivide_attribute, fine) &&
           mane_share(call, fine, MANE_WHOLE, "offsets",
                      mane_get(call, binding, MANE_WHOLE, "offsets")) &&
           mane_share(call, fine, MANE_WHOLE, "vertices",
                      mane_get(call, binding, MANE_WHOLE, "vertices")) &&
           mane_output(call, "geometry", fine);
}

static const mane_port INPUTS[] = {
    {.name = "geometry", .type = MANE_MESH, .help = "The coarse mesh."},
};

static const mane_port OUTPUTS[] = {
    {.name = "geometry",
     .type = MANE_MESH,
     .passes = "geometry",
     .help = "A mesh of quads, with the UVs and attributes subdivided too."},
};

static const mane_param PARAMS[] = {
    {.name = "levels",
     .kind = MANE_INT,
     .default_json = "1",
     .min = 0,
     .max = MAX_LEVELS,
     .flags = MANE_PARAM_CONSTANT,
     .help = "Each level makes four times the faces."},
    {.name = "smooth",
     .kind = MANE_BOOL,
     .default_json = "true",
     .flags = MANE_PARAM_CONSTANT,
     .help = "Off splits the faces without changing the shape, so that a map can be painted more "
             "finely."},
};

static const mane_operator SUBDIVIDE = {
    MANE_OPERATOR_SIZES,
    .name = "subdivide",
    .help = "Smooths a mesh by Catmull-Clark subdivision.",
    MANE_INPUTS(INPUTS),
    MANE_OUTPUTS(OUTPUTS),
    MANE_PARAMS(PARAMS),
    .bind = bind,
    .evaluate = evaluate,
    .flags = MANE_OPERATOR_DECLARES_DENSITY,
};

static bool register_all(mane_registrar *registrar) {
    return registrar->add_operator(registrar, &SUBDIVIDE);
}

MANE_PLUGIN(register_all);
