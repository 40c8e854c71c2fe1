#include "gltf/named.h"

#include "gltf/skeleton.h"
#include "read/face_sets.h"

static const cJSON *listed(const gltf *document, const char *table, int64_t index) {
    const cJSON *items = gltf_member(document->root, table);
    return index >= 0 && index <= INT32_MAX && cJSON_IsArray(items)
               ? cJSON_GetArrayItem(items, (int)index)
               : NULL;
}

static const cJSON *base_texture(const cJSON *material) {
    return gltf_member(gltf_member(material, "pbrMetallicRoughness"), "baseColorTexture");
}

/* Negative without one. */
static int64_t image_index(const gltf *document, const cJSON *material) {
    return gltf_size(listed(document, "textures", gltf_size(base_texture(material), "index", -1)),
                     "source", -1);
}

void gltf_need_images(const gltf *document) {
    const cJSON *material;
    cJSON_ArrayForEach(material, gltf_member(document->root, "materials")) {
        if (mane_param_bool(document->call, "materials")) {
            gltf_need_uri(document, listed(document, "images", image_index(document, material)));
        }
    }
}

/* A name that an earlier material has taken gets the index added. */
static const char *material_name(const gltf *document, const cJSON *material, int64_t index) {
    const char *name = gltf_text(material, "name", "");
    bool taken = false;
    for (const cJSON *other = listed(document, "materials", 0); other && other != material;
         other = other->next) {
        taken |= strcmp(name, gltf_text(other, "name", "")) == 0;
    }
    return *name && !taken
               ? name
               : scratch_format(document->call, "%s%s%d", name, *name ? "." : "", (int)index);
}

static bool read_image_file(gltf *document, const cJSON *material, const char *name) {
    const cJSON *texture = base_texture(material);
    const cJSON *transform =
        gltf_member(gltf_member(texture, "extensions"), "KHR_texture_transform");
    int64_t index = image_index(document, material);
    const cJSON *image = listed(document, "images", index);
    if (!image || gltf_size(transform, "texCoord", gltf_size(texture, "texCoord", 0)) != 0) {
        mane_report(document->call, MANE_WARNING,
                    "%s: the texture of material '%s' is left out; it must be a PNG or JPEG image "
                    "on the first set of UVs",
                    document->file->path, gltf_text(material, "name", ""));
        return true;
    }
    const char *uri = gltf_text(image, "uri", NULL);
    gltf_bytes bytes;
    size_t stride;
    return (uri ? gltf_load_uri(document, uri, "images", (int32_t)index, &bytes)
                : gltf_view(document, image, &bytes, &stride)) &&
           add_copy(document->call, document->materials_read, MANE_WHOLE, name, MANE_U8, 1,
                    bytes.data, bytes.size);
}

/* Primitives that share a material share its image. */
static bool add_image(gltf *document, const cJSON *material, const char *name, mane_value *mesh) {
    mane_call *call = document->call;
    if (!document->materials_read && !(document->materials_read = mane_create(call, MANE_RECORD))) {
        return false;
    }
    return (mane_get(call, document->materials_read, MANE_WHOLE, name) ||
            read_image_file(document, material, name)) &&
           mane_share(call, mesh, MANE_WHOLE, name,
                      mane_get(call, document->materials_read, MANE_WHOLE, name));
}

bool gltf_add_material(gltf *document, const cJSON *primitive, mane_value *mesh) {
    mane_call *call = document->call;
    if (!gltf_member(primitive, "material") || !mane_param_bool(call, "materials")) {
        return true;
    }
    int64_t index = gltf_size(primitive, "material", -1);
    const cJSON *material = listed(document, "materials", index);
    if (!material) {
        return fail_source(document->file, "a primitive's material is not among `materials`");
    }
    const char *name = material_name(document, material, index);
    uint8_t *members = face_flags(document->file, mesh, MATERIAL_PREFIX, name);
    if (members) {
        memset(members, 1, domain_count(call, mesh, MANE_FACE));
    }
    float color[] = {1, 1, 1, 1};
    return members &&
           gltf_floats(document, gltf_member(material, "pbrMetallicRoughness"), "baseColorFactor",
                       color, 4) &&
           describe_material(document->file, mesh, name, color, NULL, 0) &&
           (!base_texture(material) ||
            add_image(document, material, scratch_format(call, IMAGE_PREFIX "%s", name), mesh));
}

/* Joints of one name share a column. */
static float **add_columns(const gltf *document, const gltf_table *joints, mane_value *shape) {
    mane_call *call = document->call;
    size_t count = domain_count(call, shape, MANE_POINT);
    float **columns = mane_scratch(call, joints->count, sizeof *columns);
    for (size_t j = 0; columns && j < joints->count; j++) {
        int node = joints->items[j]->valueint;
        const char *name = scratch_format(call, JOINT_PREFIX "%s", gltf_joint_name(document, node));
        columns[j] = (float *)array_data(call, shape, MANE_POINT, name);
        if (!columns[j] && !(columns[j] = add_floats(call, shape, MANE_POINT, name, count))) {
            return NULL;
        }
        memset(columns[j], 0, count * sizeof(float));
    }
    return columns;
}

bool gltf_add_joint_weights(const gltf *document, const gltf_table *joints, mane_value *part) {
    mane_call *call = document->call;
    const mane_value *deformers = mane_referred(call, part, "deformers");
    if (!deformers || !mane_param_bool(call, "joints")) {
        return true;
    }
    mane_value *shape = mane_copy(call, mane_referred(call, part, "shape"));
    float **columns = shape ? add_columns(document, joints, shape) : NULL;
    const mane_array *slots;
    for (size_t set = 0; columns && (slots = mane_get(call, deformers, MANE_POINT,
                                                      number_name("joints", set).name));
         set++) {
        const float *weights =
            array_data(call, deformers, MANE_POINT, number_name("weights", set).name);
        for (size_t i = 0; i < 4 * slots->count; i++) {
            columns[((const int32_t *)slots->data)[i]][i / 4] += weights[i];
        }
    }
    return columns && gltf_keep_joint_names(document, joints, part) &&
           mane_refer(call, part, "shape", shape);
}
