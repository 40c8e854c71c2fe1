#include "gltf/document.h"

enum { BYTE = 5120, UNSIGNED_BYTE, SHORT, UNSIGNED_SHORT, UNSIGNED_INT = 5125, FLOAT };

/* Elements as a buffer view stores them. */
typedef struct packed {
    const uint8_t *data;
    size_t stride;
    int64_t type;
    bool normalized;
} packed;

/* 0 for an unknown type. */
static size_t component_size(int64_t type) {
    return type == BYTE || type == UNSIGNED_BYTE     ? 1
           : type == SHORT || type == UNSIGNED_SHORT ? 2
           : type == UNSIGNED_INT || type == FLOAT   ? 4
                                                     : 0;
}

static uint32_t component_count(const char *shape) {
    static const struct {
        const char *name;
        uint32_t count;
    } shapes[] = {{"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4}, {"MAT4", 16}};
    for (size_t i = 0; i < MANE_COUNT(shapes); i++) {
        if (strcmp(shape, shapes[i].name) == 0) {
            return shapes[i].count;
        }
    }
    return 0;
}

static double unpack(const packed *from, size_t element, uint32_t component) {
    size_t size = component_size(from->type);
    union {
        uint32_t bits;
        float real;
    } raw = {0};
    memcpy(&raw, from->data + element * from->stride + component * size, size);
    if (from->type == FLOAT) {
        return raw.real;
    }
    double range = (double)((uint64_t)1 << 8 * size);
    bool is_signed = from->type == BYTE || from->type == SHORT;
    double number = is_signed && raw.bits >= range / 2 ? raw.bits - range : raw.bits;
    return from->normalized ? fmax(number / ((is_signed ? range / 2 : range) - 1), -1) : number;
}

static void store(const mane_array *array, size_t to, const packed *from, size_t element) {
    for (uint32_t c = 0; c < array->components; c++) {
        double number = unpack(from, element, c);
        size_t index = to * array->components + c;
        if (array->scalar == MANE_F32) {
            ((float *)array->data)[index] = (float)number;
        } else {
            ((int32_t *)array->data)[index] = fabs(number) <= INT32_MAX ? (int32_t)number : -1;
        }
    }
}

/* Finds `count` elements of the type that `elements` has in the view that `object` names. */
static bool locate(gltf *document, int accessor, const cJSON *object, int64_t count,
                   uint32_t components, packed *elements) {
    gltf_bytes bytes;
    if (!gltf_view(document, object, &bytes, &elements->stride)) {
        return false;
    }
    size_t size = components * component_size(elements->type);
    elements->data = bytes.data;
    elements->stride = elements->stride ? elements->stride : size;
    bool fits = size > 0 && count >= 0 && elements->stride >= size &&
                (count == 0 || (size <= bytes.size &&
                                (size_t)count - 1 <= (bytes.size - size) / elements->stride));
    return fits || fail_source(document->file,
                               "accessors[%d] counts %lld elements, which its buffer view of %zu "
                               "bytes is too short to hold",
                               accessor, (long long)count, bytes.size);
}

static bool apply_sparse(gltf *document, int accessor, const cJSON *sparse, packed values,
                         const mane_array *array) {
    int64_t count = gltf_size(sparse, "count", -1);
    const cJSON *indices = gltf_member(sparse, "indices");
    packed places = {.type = gltf_size(indices, "componentType", -1)};
    if (!locate(document, accessor, indices, count, 1, &places) ||
        !locate(document, accessor, gltf_member(sparse, "values"), count, array->components,
                &values)) {
        return false;
    }
    for (size_t i = 0; i < (size_t)count; i++) {
        double place = unpack(&places, i, 0);
        if (!(place >= 0 && place < (double)array->count)) {
            return fail_source(document->file, "accessors[%d] replaces element %.0f of only %zu",
                               accessor, place, array->count);
        }
        store(array, (size_t)place, &values, i);
    }
    return true;
}

/* An accessor without a view takes no bytes, yet stands beside some that do, or is declared. */
static size_t plausible_count(const gltf *document) {
    size_t bytes = document->file->size + (1 << 16);
    for (size_t i = 0; i < document->buffers.count; i++) {
        bytes += document->loaded[i].size;
    }
    return bytes;
}

bool gltf_accessor(gltf *document, const cJSON *number, mane_scalar scalar, uint32_t components,
                   mane_array *array) {
    const cJSON *accessor = gltf_item(document, &document->accessors, number);
    if (!accessor) {
        return false;
    }
    int64_t count = gltf_size(accessor, "count", -1);
    packed elements = {.type = gltf_size(accessor, "componentType", -1),
                       .normalized = cJSON_IsTrue(gltf_member(accessor, "normalized"))};
    *array = (mane_array){.count = (size_t)count,
                          .components = component_count(gltf_text(accessor, "type", "")),
                          .scalar = scalar};
    if (count < 0 || !component_size(elements.type) || !array->components ||
        (components && components != array->components)) {
        return fail_source(document->file,
                           "accessors[%d] has no `count`, `componentType` and `type` that suit "
                           "`%s`",
                           number->valueint, number->string ? number->string : "its use");
    }
    bool stored = gltf_member(accessor, "bufferView") != NULL;
    if (stored &&
        !locate(document, number->valueint, accessor, count, array->components, &elements)) {
        return false;
    }
    if (array->count > plausible_count(document)) {
        return fail_source(document->file,
                           "accessors[%d] counts %zu elements, which the file is "
                           "too short to hold",
                           number->valueint, array->count);
    }
    if (!(array->data = scratch_zeroed(document->call, array->count, mane_element_size(array)))) {
        return false;
    }
    for (size_t i = 0; stored && i < array->count; i++) {
        store(array, i, &elements, i);
    }
    const cJSON *sparse = gltf_member(accessor, "sparse");
    return !sparse || apply_sparse(document, number->valueint, sparse, elements, array);
}
