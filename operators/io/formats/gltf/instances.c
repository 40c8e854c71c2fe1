/* EXT_mesh_gpu_instancing: copies of a node's mesh, each placed within the node's space. */
#include "gltf/rig.h"
#include "read/objects.h"
#include "read/rotation.h"

/* 0 stands for any number, in an exporter's own attribute, and -1 for an unknown name. */
static int components_of(const char *name) {
    return strcmp(name, "TRANSLATION") == 0 || strcmp(name, "SCALE") == 0 ? 3
           : strcmp(name, "ROTATION") == 0                                ? 4
           : name[0] == '_'                                               ? 0
                                                                          : -1;
}

static bool keep_attribute(gltf *document, const cJSON *number, mane_value *instances) {
    int components = components_of(number->string);
    mane_array array;
    if (components < 0 ||
        !gltf_accessor(document, number, MANE_F32, (uint32_t)components, &array)) {
        return components < 0;
    }
    const mane_attribute *first = mane_attribute_at(document->call, instances, 0);
    if (first && first->array->count != array.count) {
        return fail_source(document->file, "a node's instances have %zu of %s but %zu of %s",
                           first->array->count, first->name, array.count, number->string);
    }
    return add_copy(document->call, instances, MANE_WHOLE, number->string, MANE_F32,
                    array.components, array.data, array.count);
}

bool gltf_keep_instances(gltf *document, const cJSON *node, mane_value *part) {
    const cJSON *attributes = gltf_member(
        gltf_member(gltf_member(node, "extensions"), "EXT_mesh_gpu_instancing"), "attributes");
    if (!cJSON_IsObject(attributes)) {
        return true;
    }
    if (gltf_member(node, "skin")) {
        mane_report(document->call, MANE_WARNING,
                    "%s: a skinned mesh is placed by its joints alone, so its instances of "
                    "EXT_mesh_gpu_instancing are left out",
                    document->file->path);
        return true;
    }
    mane_value *instances = mane_create(document->call, MANE_RECORD);
    const cJSON *number;
    cJSON_ArrayForEach(number, attributes) {
        if (!keep_attribute(document, number, instances)) {
            return false;
        }
    }
    return mane_refer(document->call, part, "instances", instances);
}

static matrix instance_matrix(const mane_call *call, const mane_value *instances, size_t index) {
    const vec3 *translations = array_data(call, instances, MANE_WHOLE, "TRANSLATION");
    const quat *rotations = array_data(call, instances, MANE_WHOLE, "ROTATION");
    const vec3 *scales = array_data(call, instances, MANE_WHOLE, "SCALE");
    return matrix_from_parts(translations ? translations[index] : (vec3){0, 0, 0},
                             rotations ? rotations[index] : QUAT_IDENTITY,
                             scales ? scales[index] : (vec3){1, 1, 1});
}

/* Gives all the points the instance's own attributes, but for those that the mesh has itself. */
static const mane_value *label_instance(mane_call *call, const mane_value *mesh,
                                        const mane_value *instances, size_t index) {
    size_t count = array_count(call, mesh, MANE_POINT, "P");
    mane_value *labelled = mane_copy(call, mesh);
    const mane_attribute *each;
    for (size_t a = 0; labelled && (each = mane_attribute_at(call, instances, a)); a++) {
        if (each->name[0] != '_' || mane_get(call, mesh, MANE_POINT, each->name)) {
            continue;
        }
        size_t size = mane_element_size(each->array);
        char *values = mane_add(call, labelled, MANE_POINT, each->name, MANE_F32,
                                each->array->components, count);
        for (size_t i = 0; values && i < count; i++) {
            memcpy(values + i * size, (const char *)each->array->data + index * size, size);
        }
    }
    return mane_stopped(call) ? NULL : labelled;
}

bool gltf_add_instances(source *file, const mane_value *part, const mane_value *mesh,
                        const matrix *world) {
    const mane_value *instances = mane_referred(file->call, part, "instances");
    const mane_attribute *first = instances ? mane_attribute_at(file->call, instances, 0) : NULL;
    if (!first) {
        return add_object(file, mesh, world);
    }
    for (size_t i = 0; i < first->array->count; i++) {
        matrix local = instance_matrix(file->call, instances, i);
        matrix placed = matrix_mul(world, &local);
        if (!add_object(file, label_instance(file->call, mesh, instances, i), &placed)) {
            return false;
        }
    }
    return true;
}
