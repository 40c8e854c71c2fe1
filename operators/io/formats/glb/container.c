#include "glb/container.h"

#include "unicode.h"

typedef struct piece {
    const void *bytes;
    size_t size;
} piece;

static size_t padding(uint64_t size) {
    return (size_t)(-size % 4);
}

glb glb_begin(mane_call *call) {
    glb file = {.call = call, .root = cJSON_CreateObject()};
    cJSON *asset = cJSON_AddObjectToObject(file.root, "asset");
    cJSON_AddStringToObject(asset, "version", "2.0");
    cJSON_AddStringToObject(asset, "generator", "Mane");
    return file;
}

cJSON *glb_array(cJSON *object, const char *name) {
    cJSON *found = cJSON_GetObjectItemCaseSensitive(object, name);
    return found ? found : cJSON_AddArrayToObject(object, name);
}

cJSON *glb_append(cJSON *object, const char *name, int *index) {
    cJSON *array = glb_array(object, name);
    cJSON *added = array ? cJSON_CreateObject() : NULL;
    if (index) {
        *index = cJSON_GetArraySize(array);
    }
    cJSON_AddItemToArray(array, added);
    return added;
}

/* Names from OBJ and Alembic files may be in any encoding. */
void glb_add_name(const glb *file, cJSON *object, const char *name) {
    char *valid = mane_scratch(file->call, utf8_capacity(strlen(name)), 1);
    if (valid) {
        to_utf8(valid, name, strlen(name), UTF_8, '_');
        cJSON_AddStringToObject(object, "name", valid);
    }
}

int glb_add_view(glb *file, const void *bytes, size_t size, int use) {
    int index;
    cJSON *view = glb_append(file->root, "bufferViews", &index);
    cJSON_AddNumberToObject(view, "buffer", 0);
    cJSON_AddNumberToObject(view, "byteOffset", (double)file->size);
    cJSON_AddNumberToObject(view, "byteLength", (double)size);
    if (use != GLB_DATA) {
        cJSON_AddNumberToObject(view, "target", use);
    }
    list_append(file->call, &file->pieces, &(piece){bytes, size}, 1, sizeof(piece));
    file->size += size + padding(size);
    return index;
}

static cJSON *add_accessor(glb *file, const void *data, size_t count, int type, int components,
                           int use, int *index) {
    static const char *const shapes[] = {
        [1] = "SCALAR", [2] = "VEC2", [3] = "VEC3", [4] = "VEC4", [16] = "MAT4"};
    size_t size = count * (size_t)components * (type == GLB_U16 ? 2 : 4);
    cJSON *accessor = glb_append(file->root, "accessors", index);
    cJSON_AddNumberToObject(accessor, "bufferView", glb_add_view(file, data, size, use));
    cJSON_AddNumberToObject(accessor, "componentType", type);
    cJSON_AddNumberToObject(accessor, "count", (double)count);
    cJSON_AddStringToObject(accessor, "type", shapes[components]);
    return accessor;
}

int glb_add_accessor(glb *file, const void *data, size_t count, int type, int components, int use) {
    int index;
    add_accessor(file, data, count, type, components, use, &index);
    return index;
}

int glb_add_bounded(glb *file, const float *data, size_t count, int components, int use) {
    int index;
    cJSON *accessor = add_accessor(file, data, count, GLB_F32, components, use, &index);
    for (size_t c = 0; c < (size_t)components; c++) {
        float low = data[c];
        float high = data[c];
        for (size_t i = c; i < count * (size_t)components; i += (size_t)components) {
            low = min_float(data[i], low);
            high = max_float(data[i], high);
        }
        cJSON_AddItemToArray(glb_array(accessor, "min"), cJSON_CreateNumber(low));
        cJSON_AddItemToArray(glb_array(accessor, "max"), cJSON_CreateNumber(high));
    }
    return index;
}

static void put_header(output *out, uint64_t size, const char *type) {
    put_bytes(out, &(uint32_t){(uint32_t)size}, 4);
    put_bytes(out, type, 4);
}

static bool put_chunks(const glb *file, const char *json, output *out) {
    size_t length = strlen(json);
    uint64_t total = 20 + length + padding(length) + (file->size ? 8 + file->size : 0);
    if (total > UINT32_MAX) {
        return mane_fail(file->call, "%s would be over 4 GB, which is the most that .glb holds",
                         out->path);
    }
    put_text(out, "glTF");
    put_bytes(out, (uint32_t[]){2, (uint32_t)total}, 8);
    put_header(out, length + padding(length), "JSON");
    put_bytes(out, json, length);
    put_bytes(out, "   ", padding(length));
    if (file->size) {
        put_header(out, file->size, "BIN");
    }
    for (size_t i = 0; i < file->pieces.count; i++) {
        piece next = ((const piece *)file->pieces.items)[i];
        put_bytes(out, next.bytes, next.size);
        put_bytes(out, "\0\0", padding(next.size));
    }
    return output_ok(out);
}

bool glb_put(glb *file, output *out) {
    if (file->size) {
        cJSON_AddNumberToObject(glb_append(file->root, "buffers", NULL), "byteLength",
                                (double)file->size);
    }
    char *json = cJSON_PrintUnformatted(file->root);
    bool ok = !mane_stopped(file->call) &&
              (json ? put_chunks(file, json, out) : mane_fail(file->call, "out of memory"));
    cJSON_free(json);
    return ok;
}
