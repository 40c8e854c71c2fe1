/* Materials, face sets and the weights of joints. */
#include "parts.h"
#include "values/named_sets.h"

/* The mesh's faces by the file's numbers, and the sets that are being made of them. */
typedef struct sorting {
    const fbx_request *request;
    const ufbx_mesh *mesh;
    const int32_t *places;
    list *sets;
} sorting;

/* A set with room for that many faces. It is valid until the next is added. */
static raw_face_set *add_set(const sorting *job, const char *name, size_t room) {
    mane_call *call = job->request->call;
    raw_face_set set = {.name = name,
                        .faces = {mane_scratch(call, room, sizeof(int32_t)), 0, 1, MANE_I32}};
    return set.faces.data && list_append(call, job->sets, &set, 1, sizeof set)
               ? (raw_face_set *)job->sets->items + job->sets->count - 1
               : NULL;
}

static void add_face(const sorting *job, raw_face_set *set, size_t face) {
    if (face < job->mesh->num_faces && job->places[face] >= 0) {
        ((int32_t *)set->faces.data)[set->faces.count++] = job->places[face];
    }
}

/* Adds `count` unnamed sets, and puts each face into the one that `labels` gives it. */
static raw_face_set *add_partition(const sorting *job, ufbx_uint32_list labels, size_t count) {
    size_t *sizes = scratch_zeroed(job->request->call, count + 1, sizeof *sizes);
    for (size_t face = 0; sizes && face < labels.count; face++) {
        sizes[labels.data[face] < count ? labels.data[face] : count]++;
    }
    for (size_t i = 0; i < count; i++) {
        if (!sizes || !add_set(job, "", sizes[i])) {
            return NULL;
        }
    }
    raw_face_set *sets = (raw_face_set *)job->sets->items + job->sets->count - count;
    for (size_t face = 0; face < labels.count; face++) {
        if (labels.data[face] < count) {
            add_face(job, &sets[labels.data[face]], face);
        }
    }
    return sets;
}

/* ---- Materials ------------------------------------------------------------------------------- */

/* A name that an earlier material has taken gets the index added. */
static const char *material_name(mane_call *call, const ufbx_material *material) {
    const char *name = material->name.data;
    bool taken = false;
    for (size_t i = 0; i < material->typed_id; i++) {
        taken |= strcmp(name, material->element.scene->materials.data[i]->name.data) == 0;
    }
    return *name && !taken
               ? name
               : scratch_format(call, "%s%s%u", name, *name ? "." : "", material->typed_id);
}

static const ufbx_texture *base_texture(const ufbx_material *material) {
    const ufbx_texture *texture = material->pbr.base_color.texture;
    return texture && texture->file_textures.count > 0 ? texture->file_textures.data[0] : NULL;
}

static bool find_image(const fbx_request *request, const ufbx_texture *texture, raw_face_set *set) {
    return request->image(request->user, texture->relative_filename.data,
                          texture->absolute_filename.data, set);
}

bool need_images(const fbx_request *request, const ufbx_scene *scene) {
    for (size_t i = 0; i < scene->materials.count; i++) {
        const ufbx_texture *texture = base_texture(scene->materials.data[i]);
        if (texture && texture->content.size == 0 && !find_image(request, texture, NULL)) {
            return false;
        }
    }
    return true;
}

static bool is_on_first_uvs(const ufbx_mesh *mesh, const ufbx_texture *texture) {
    bool on_other = false;
    for (size_t i = mesh->uv_sets.count; *texture->uv_set.data && i-- > 0;) {
        on_other =
            strcmp(mesh->uv_sets.data[i].name.data, texture->uv_set.data) == 0 ? i > 0 : on_other;
    }
    return !on_other;
}

static bool add_image(const sorting *job, const ufbx_texture *texture, raw_face_set *set) {
    const fbx_request *request = job->request;
    if (!is_on_first_uvs(job->mesh, texture)) {
        mane_report(request->call, MANE_WARNING,
                    "%s: the texture of %s is left out: it must be on the first set of UVs",
                    request->path, set->name);
        return true;
    }
    if (texture->has_uv_transform) {
        mane_report(request->call, MANE_WARNING,
                    "%s: the scale, offset and rotation of the texture of %s are not applied",
                    request->path, set->name);
    }
    if (texture->content.size == 0) {
        return find_image(request, texture, set);
    }
    set->image = texture->content.data;
    set->image_size = texture->content.size;
    return true;
}

/* An image replaces the colour, which exporters leave at black or grey beside one. */
static bool describe(const sorting *job, const ufbx_material *material, raw_face_set *set) {
    const ufbx_texture *texture = base_texture(material);
    if (texture && !add_image(job, texture, set)) {
        return false;
    }
    const ufbx_material_map *color = &material->pbr.base_color;
    set->has_color = true;
    for (int c = 0; c < 3; c++) {
        set->color[c] = set->image || !color->has_value ? 1 : (float)color->value_vec3.v[c];
    }
    return true;
}

static bool add_materials(const sorting *job, ufbx_material_list materials, bool *described) {
    ufbx_uint32_list labels = job->mesh->face_material;
    if (labels.count == 0) {
        labels.count = job->mesh->num_faces;
        labels.data = scratch_zeroed(job->request->call, labels.count, sizeof *labels.data);
    }
    raw_face_set *sets = labels.data ? add_partition(job, labels, materials.count) : NULL;
    for (size_t i = 0; sets && i < materials.count; i++) {
        const ufbx_material *material = materials.data[i];
        sets[i].name = material_name(job->request->call, material);
        sets[i].is_material = true;
        if (job->request->wants_looks && !described[material->typed_id] &&
            !describe(job, material, &sets[i])) {
            return false;
        }
        described[material->typed_id] = true;
    }
    return sets != NULL;
}

/* ---- Face sets ------------------------------------------------------------------------------- */

static bool add_polygon_groups(const sorting *job) {
    ufbx_face_group_list groups = job->mesh->face_groups;
    raw_face_set *sets = add_partition(job, job->mesh->face_group, groups.count);
    for (size_t i = 0; sets && i < groups.count; i++) {
        sets[i].name = scratch_format(job->request->call, "group%d", groups.data[i].id);
    }
    return sets != NULL;
}

static bool add_selection(const sorting *job, const char *name, const ufbx_selection_node *part) {
    bool is_whole =
        part->include_node && part->faces.count + part->edges.count + part->vertices.count == 0;
    size_t count = is_whole ? job->mesh->num_faces : part->faces.count;
    raw_face_set *set = count > 0 ? add_set(job, name, count) : NULL;
    for (size_t i = 0; set && i < count; i++) {
        add_face(job, set, is_whole ? i : part->faces.data[i]);
    }
    return set || count == 0;
}

static bool add_selections(const sorting *job, const ufbx_node *node) {
    ufbx_selection_set_list all = node->element.scene->selection_sets;
    for (size_t s = 0; s < all.count; s++) {
        for (size_t i = 0; i < all.data[s]->nodes.count; i++) {
            const ufbx_selection_node *part = all.data[s]->nodes.data[i];
            bool is_own =
                part->target_node ? part->target_node == node : part->target_mesh == node->mesh;
            if (is_own && !add_selection(job, all.data[s]->name.data, part)) {
                return false;
            }
        }
    }
    return true;
}

bool list_face_sets(const fbx_request *request, const ufbx_node *node, const int32_t *places,
                    bool *described, list *sets) {
    sorting job = {request, node->mesh, places, sets};
    bool has_materials = request->wants_materials && node->materials.count > 0;
    bool has_groups = request->wants_face_sets && node->mesh->face_groups.count > 0;
    return (!has_materials || add_materials(&job, node->materials, described)) &&
           (!has_groups || add_polygon_groups(&job)) &&
           (!request->wants_face_sets || add_selections(&job, node));
}

/* ---- Joints ---------------------------------------------------------------------------------- */

/* Joints of one name share a column. */
static float *column_of(mane_call *call, const ufbx_node *joint, size_t count, list *attributes) {
    const char *name = scratch_format(call, JOINT_PREFIX "%s", joint->name.data);
    const raw_attribute *known = attributes->items;
    for (size_t i = 0; i < attributes->count; i++) {
        if (strcmp(known[i].name, name) == 0) {
            return (float *)known[i].array.data;
        }
    }
    float *weights = scratch_zeroed(call, count, sizeof *weights);
    raw_attribute column = {name, RAW_VERTEX, {weights, count, 1, MANE_F32}};
    return list_append(call, attributes, &column, 1, sizeof column) ? weights : NULL;
}

static bool give_to_joint(mane_call *call, const ufbx_node *joint, size_t count, list *attributes) {
    float *weights = column_of(call, joint, count, attributes);
    for (size_t point = 0; weights && point < count; point++) {
        weights[point] = 1;
    }
    return weights != NULL;
}

bool list_joint_weights(const fbx_request *request, const ufbx_node *node, list *attributes) {
    const ufbx_mesh *mesh = node->mesh;
    const ufbx_skin_deformer *skin = skin_of(mesh);
    if (!skin) {
        const ufbx_node *joint = joint_from(node);
        return !joint || give_to_joint(request->call, joint, mesh->num_vertices, attributes);
    }
    float **columns = mane_scratch(request->call, skin->clusters.count, sizeof *columns);
    for (size_t i = 0; columns && i < skin->clusters.count; i++) {
        if (!(columns[i] = column_of(request->call, skin->clusters.data[i]->bone_node,
                                     mesh->num_vertices, attributes))) {
            return false;
        }
    }
    for (size_t point = 0; columns && point < mesh->num_vertices; point++) {
        ufbx_skin_vertex own = skin->vertices.data[point];
        const ufbx_skin_weight *weights = skin->weights.data + own.weight_begin;
        double total = 0;
        for (size_t i = 0; i < own.num_weights; i++) {
            total += weights[i].weight;
        }
        for (size_t i = 0; total > 0 && i < own.num_weights; i++) {
            columns[weights[i].cluster_index][point] += (float)(weights[i].weight / total);
        }
    }
    return columns != NULL;
}
