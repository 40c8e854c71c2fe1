/* A node's mesh in the terms of read/raw_object.h. */
#include "parts.h"

/* Loose points and edges are stored as faces, and left out here. */
typedef struct faces {
    int32_t *places;   /* for each of the file's faces, or -1 */
    uint32_t *corners; /* the file's number for each that is kept */
    size_t corner_count;
} faces;

static bool keep_faces(mane_call *call, const ufbx_mesh *mesh, faces *kept, raw_object *raw) {
    int32_t *counts = mane_scratch(call, mesh->num_faces, sizeof *counts);
    int32_t *indices = mane_scratch(call, mesh->num_indices, sizeof *indices);
    *kept = (faces){mane_scratch(call, mesh->num_faces, sizeof(int32_t)),
                    mane_scratch(call, mesh->num_indices, sizeof(uint32_t)), 0};
    if (!counts || !indices || !kept->places || !kept->corners) {
        return false;
    }
    size_t count = 0;
    for (size_t f = 0; f < mesh->num_faces; f++) {
        ufbx_face face = mesh->faces.data[f];
        if (face.num_indices < 3) {
            kept->places[f] = -1;
            continue;
        }
        kept->places[f] = (int32_t)count;
        counts[count++] = (int32_t)face.num_indices;
        for (uint32_t i = face.index_begin; i < face.index_begin + face.num_indices; i++) {
            indices[kept->corner_count] = (int32_t)mesh->vertex_indices.data[i];
            kept->corners[kept->corner_count++] = i;
        }
    }
    raw->counts = (mane_array){counts, count, 1, MANE_I32};
    raw->indices = (mane_array){indices, kept->corner_count, 1, MANE_I32};
    return true;
}

/* The first `components` numbers of each corner's value. */
static bool add_corner_values(mane_call *call, const faces *kept, const char *name,
                              const ufbx_vertex_attrib *from, uint32_t components, list *to) {
    if (!from->exists) {
        return true;
    }
    float *numbers = mane_scratch(call, kept->corner_count, components * sizeof(float));
    const ufbx_real *values = from->values.data;
    for (size_t i = 0; numbers && i < kept->corner_count; i++) {
        size_t index = from->indices.data[kept->corners[i]];
        for (size_t c = 0; c < components; c++) {
            numbers[i * components + c] =
                index < from->values.count ? (float)values[index * from->value_reals + c] : 0;
        }
    }
    raw_attribute added = {
        name, RAW_FACE_VARYING, {numbers, kept->corner_count, components, MANE_F32}};
    return numbers && list_append(call, to, &added, 1, sizeof added);
}

static bool list_corner_values(mane_call *call, const ufbx_mesh *mesh, const faces *kept,
                               list *attributes) {
    ufbx_vertex_attrib any; /* the layout that ufbx's attributes of all types share */
    for (size_t i = 0; i < mesh->uv_sets.count; i++) {
        memcpy(&any, &mesh->uv_sets.data[i].vertex_uv, sizeof any);
        const char *name = i == 0 ? "uv" : scratch_format(call, "uv%zu", i);
        if (!add_corner_values(call, kept, name, &any, 2, attributes)) {
            return false;
        }
    }
    memcpy(&any, &mesh->vertex_color, sizeof any);
    return add_corner_values(call, kept, "color", &any, 3, attributes);
}

static void report_left_out(const fbx_request *request, const ufbx_mesh *mesh, const char *path) {
    if (mesh->cache_deformers.count > 0 && !request->bind_pose) {
        mane_report(request->call, MANE_WARNING,
                    "%s: the geometry cache of %s is not played; export Alembic, or give a PC2 "
                    "file as `point_cache`",
                    request->path, path);
    }
    if (mesh->skin_deformers.count > 1) {
        mane_report(request->call, MANE_WARNING, "%s: %s has %zu skins, and follows only one",
                    request->path, path, mesh->skin_deformers.count);
    }
}

bool add_mesh(const fbx_request *request, const ufbx_node *node, const char *path,
              const ufbx_scene *saved, const ufbx_matrix *axes, bool *described) {
    mane_call *call = request->call;
    raw_object raw = {.path = path, .world[15] = 1};
    faces kept;
    ufbx_matrix world;
    list attributes = {0};
    list sets = {0};
    if (!keep_faces(call, node->mesh, &kept, &raw) || !pose_mesh(request, node, &raw, &world) ||
        !list_corner_values(call, node->mesh, &kept, &attributes) ||
        (request->wants_joints && !list_joint_weights(request, node, &attributes)) ||
        (request->wants_skeleton && !pose_joints(request, node, saved, &world, &raw)) ||
        !list_face_sets(request, node, kept.places, described, &sets)) {
        return false;
    }
    report_left_out(request, node->mesh, path);
    world = ufbx_matrix_mul(axes, &world);
    for (int i = 0; i < 12; i++) {
        raw.world[i / 3 * 4 + i % 3] = world.v[i];
    }
    raw.attributes = attributes.items;
    raw.attribute_count = attributes.count;
    raw.face_sets = sets.items;
    raw.face_set_count = sets.count;
    return request->add(request->user, &raw);
}
