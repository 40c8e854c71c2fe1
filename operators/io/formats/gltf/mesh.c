/* Makes one mesh of a glTF mesh's primitives.
 *
 * glTF splits a vertex wherever a UV or a normal changes. Welding joins those that will always
 * move as one: the same position, skin weights and morph targets. Closed lips stay two lips. */
#include "gltf/named.h"
#include "gltf/rig.h"
#include "math/portable_math.h"
#include "read/join.h"
#include "read/objects.h"
#include "read/weld.h"

enum { TRIANGLES = 4, TRIANGLE_STRIP, TRIANGLE_FAN };

/* Reads an attribute of a primitive whose positions `mesh` has already. */
static bool read_attribute(gltf *document, const mane_value *mesh, const cJSON *number,
                           mane_scalar scalar, uint32_t components, mane_array *array) {
    size_t count = array_count(document->call, mesh, MANE_POINT, "P");
    return gltf_accessor(document, number, scalar, components, array) &&
           (array->count == count ||
            fail_source(document->file, "a primitive has %zu positions but %zu of %s", count,
                        array->count, number->string));
}

static bool add_points(mane_call *call, mane_value *mesh, const char *name,
                       const mane_array *array) {
    return add_copy(call, mesh, MANE_POINT, name, array->scalar, array->components, array->data,
                    array->count);
}

static bool add_triangles(gltf *document, mane_value *mesh, const cJSON *primitive, int64_t mode) {
    const cJSON *number = gltf_member(primitive, "indices");
    mane_array indices = {.count = array_count(document->call, mesh, MANE_POINT, "P")};
    if (number && !gltf_accessor(document, number, MANE_I32, 1, &indices)) {
        return false;
    }
    size_t count = mode == TRIANGLES   ? indices.count / 3
                   : indices.count < 3 ? 0
                                       : indices.count - 2;
    int32_t *vertices = add_ints(document->call, mesh, MANE_WHOLE, "vertices", 3 * count);
    for (size_t t = 0; vertices && t < count; t++) {
        const size_t orders[][3] = {
            {3 * t, 3 * t + 1, 3 * t + 2}, {t, t + 1 + t % 2, t + 2 - t % 2}, {t + 1, t + 2, 0}};
        for (size_t corner = 0; corner < 3; corner++) {
            size_t at = orders[mode - TRIANGLES][corner];
            vertices[3 * t + corner] = number ? ((const int32_t *)indices.data)[at] : (int32_t)at;
        }
    }
    return vertices && add_even_offsets(document->call, mesh, count, 3) &&
           check_geometry(document->file, mesh);
}

/* That of the material's first texture on that set of UVs, or NULL. */
static const cJSON *find_texture_transform(const gltf *document, const cJSON *primitive,
                                           size_t set) {
    int64_t index = gltf_size(primitive, "material", -1);
    const cJSON *material =
        index >= 0 && index <= INT32_MAX
            ? cJSON_GetArrayItem(gltf_member(document->root, "materials"), (int)index)
            : NULL;
    const cJSON *surface = gltf_member(material, "pbrMetallicRoughness");
    const cJSON *textures[] = {
        gltf_member(surface, "baseColorTexture"), gltf_member(surface, "metallicRoughnessTexture"),
        gltf_member(material, "normalTexture"), gltf_member(material, "emissiveTexture"),
        gltf_member(material, "occlusionTexture")};
    for (size_t i = 0; i < MANE_COUNT(textures); i++) {
        const cJSON *transform =
            gltf_member(gltf_member(textures[i], "extensions"), "KHR_texture_transform");
        if (textures[i] && gltf_size(transform, "texCoord",
                                     gltf_size(textures[i], "texCoord", 0)) == (int64_t)set) {
            return transform;
        }
    }
    return NULL;
}

static bool transform_uvs(const gltf *document, const cJSON *transform, const mane_array *uvs) {
    float offset[] = {0, 0};
    float scale[] = {1, 1};
    if (!gltf_floats(document, transform, "offset", offset, 2) ||
        !gltf_floats(document, transform, "scale", scale, 2)) {
        return false;
    }
    double radians = cJSON_GetNumberValue(gltf_member(transform, "rotation"));
    sine_cosine turn = portable_sincos_turns(isfinite(radians) ? radians / (2 * M_PI) : 0);
    vec2 *uv = (vec2 *)uvs->data;
    for (size_t i = 0; transform && i < uvs->count; i++) {
        double u = (double)uv[i].x * scale[0];
        double v = (double)uv[i].y * scale[1];
        uv[i] = (vec2){(float)(offset[0] + turn.cos * u + turn.sin * v),
                       (float)(offset[1] - turn.sin * u + turn.cos * v)};
    }
    return true;
}

/* glTF's v runs down the picture; everyone else's runs up. */
static bool add_uv_set(gltf *document, mane_value *mesh, const cJSON *primitive,
                       const cJSON *number, size_t set) {
    mane_array per_point;
    if (!read_attribute(document, mesh, number, MANE_F32, 2, &per_point) ||
        !transform_uvs(document, find_texture_transform(document, primitive, set), &per_point)) {
        return false;
    }
    mesh_view view = view_mesh(document->call, mesh);
    vec2 *uv =
        mane_add(document->call, mesh, MANE_CORNER, set == 0 ? "uv" : number_name("uv", set).name,
                 MANE_F32, 2, view.corner_count);
    for (size_t corner = 0; uv && corner < view.corner_count; corner++) {
        vec2 stored = ((const vec2 *)per_point.data)[view.vertices[corner]];
        uv[corner] = (vec2){stored.x, 1 - stored.y};
    }
    return uv != NULL;
}

static bool add_uvs(gltf *document, mane_value *mesh, const cJSON *primitive) {
    const cJSON *attributes = gltf_member(primitive, "attributes");
    for (size_t set = 0;; set++) {
        const cJSON *number = gltf_member(attributes, number_name("TEXCOORD_", set).name);
        if (!number || !add_uv_set(document, mesh, primitive, number, set)) {
            return !number;
        }
    }
}

/* Colours and the exporter's own attributes, which may serve as channels. */
static bool add_channels(gltf *document, mane_value *mesh, const cJSON *attributes) {
    const cJSON *number;
    cJSON_ArrayForEach(number, attributes) {
        mane_array array;
        bool is_color = strcmp(number->string, "COLOR_0") == 0;
        if (!is_color && number->string[0] != '_') {
            continue;
        }
        if (!read_attribute(document, mesh, number, MANE_F32, 0, &array)) {
            return false;
        }
        if (is_color && array.components == 4) {
            float *numbers = (float *)array.data;
            for (size_t i = 0; i < 3 * array.count; i++) {
                numbers[i] = numbers[i + i / 3];
            }
            array.components = 3;
        }
        if (!add_points(document->call, mesh, is_color ? "color" : number->string, &array)) {
            return false;
        }
    }
    return true;
}

static bool add_influences(gltf *document, mane_value *mesh, const cJSON *attributes) {
    for (size_t set = 0;; set++) {
        const cJSON *joint_number = gltf_member(attributes, number_name("JOINTS_", set).name);
        const cJSON *weight_number = gltf_member(attributes, number_name("WEIGHTS_", set).name);
        mane_array joints;
        mane_array weights;
        if (!joint_number || !weight_number) {
            return true;
        }
        if (!read_attribute(document, mesh, joint_number, MANE_I32, 4, &joints) ||
            !read_attribute(document, mesh, weight_number, MANE_F32, 4, &weights)) {
            return false;
        }
        for (size_t i = 0; i < 4 * joints.count; i++) { /* an unused slot may name any joint */
            ((int32_t *)joints.data)[i] *= ((const float *)weights.data)[i] != 0;
        }
        if (!add_points(document->call, mesh, number_name("joints", set).name, &joints) ||
            !add_points(document->call, mesh, number_name("weights", set).name, &weights)) {
            return false;
        }
    }
}

static bool add_targets(gltf *document, mane_value *mesh, const cJSON *primitive) {
    size_t index = 0;
    const cJSON *target;
    cJSON_ArrayForEach(target, gltf_member(primitive, "targets")) {
        const cJSON *number = gltf_member(target, "POSITION");
        mane_array offsets;
        if (number &&
            !(read_attribute(document, mesh, number, MANE_F32, 3, &offsets) &&
              add_points(document->call, mesh, number_name("target", index).name, &offsets))) {
            return false;
        }
        index++;
    }
    return true;
}

static mane_value *read_primitive(gltf *document, const cJSON *primitive, int64_t mode) {
    const cJSON *attributes = gltf_member(primitive, "attributes");
    mane_value *mesh = mane_create(document->call, MANE_MESH);
    mane_array points;
    return gltf_accessor(document, gltf_member(attributes, "POSITION"), MANE_F32, 3, &points) &&
                   add_points(document->call, mesh, "P", &points) &&
                   add_triangles(document, mesh, primitive, mode) &&
                   add_uvs(document, mesh, primitive) && add_channels(document, mesh, attributes) &&
                   add_influences(document, mesh, attributes) &&
                   add_targets(document, mesh, primitive) &&
                   gltf_add_material(document, primitive, mesh)
               ? mesh
               : NULL;
}

static bool deforms(const mane_attribute *attribute) {
    return strcmp(attribute->domain, MANE_POINT) == 0 && strchr("jwt", attribute->name[0]);
}

static mane_value *weld_mesh(mane_call *call, const mane_value *mesh) {
    list keys = {0};
    const mane_attribute *attribute;
    for (size_t a = 0; (attribute = mane_attribute_at(call, mesh, a)); a++) {
        if ((deforms(attribute) || strcmp(attribute->name, "P") == 0) &&
            !list_append(call, &keys, &attribute->array, 1, sizeof(const mane_array *))) {
            return NULL;
        }
    }
    return weld_twins(call, mesh, find_twins(call, keys.items, keys.count));
}

static bool split_off_deformers(mane_call *call, const mane_value *mesh, mane_value *part) {
    mane_value *shape = mane_create(call, MANE_MESH);
    mane_value *deformers = mane_create(call, MANE_RECORD);
    const mane_attribute *attribute;
    for (size_t a = 0; (attribute = mane_attribute_at(call, mesh, a)); a++) {
        if (!mane_share(call, deforms(attribute) ? deformers : shape, attribute->domain,
                        attribute->name, attribute->array)) {
            return false;
        }
    }
    return mane_refer(call, part, "shape", shape) && mane_refer(call, part, "deformers", deformers);
}

bool gltf_read_mesh(gltf *document, const cJSON *mesh, mane_value *part) {
    mane_call *call = document->call;
    list primitives = {0};
    const cJSON *primitive;
    cJSON_ArrayForEach(primitive, gltf_member(mesh, "primitives")) {
        int64_t mode = gltf_size(primitive, "mode", TRIANGLES);
        if (mode < TRIANGLES || mode > TRIANGLE_FAN ||
            !gltf_member(gltf_member(primitive, "attributes"), "POSITION")) {
            mane_report(call, MANE_NOTE, "%s: primitives that are not triangles are left out",
                        document->file->path);
            continue;
        }
        const mane_value *read = read_primitive(document, primitive, mode);
        if (!read || !list_append(call, &primitives, &read, 1, sizeof(const mane_value *))) {
            return false;
        }
    }
    if (primitives.count == 0) {
        return true;
    }
    mane_value *joined = join_values(call, primitives.items, primitives.count);
    if (joined && document->file->weld) {
        joined = weld_mesh(call, joined);
    }
    return joined && split_off_deformers(call, joined, part);
}
