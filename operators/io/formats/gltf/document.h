/* A glTF 2.0 file: its JSON, its buffers, and the accessors that give those a meaning. */
#ifndef MANE_FORMATS_GLTF_DOCUMENT_H
#define MANE_FORMATS_GLTF_DOCUMENT_H

#include "read/source.h"

#include <cJSON.h>

/* One of the top-level arrays, indexed: cJSON would walk it for each item. */
typedef struct gltf_table {
    const char *name;
    const cJSON **items;
    size_t count;
} gltf_table;

typedef struct gltf_bytes {
    const uint8_t *data;
    size_t size;
} gltf_bytes;

typedef struct gltf {
    source *file;
    mane_call *call;
    cJSON *root;
    gltf_table accessors, animations, buffers, views, meshes, nodes, scenes, skins;
    mane_value *materials_read;        /* or NULL: see gltf/named.h */
    gltf_bytes *loaded;                /* for each buffer, once it is used */
    uint64_t chunk_offset, chunk_size; /* of a GLB's own buffer */
} gltf;

/* Reads the JSON only. Close the document whether or not this succeeds. */
bool gltf_open(source *file, gltf *document);
void gltf_close(gltf *document);

/* Declares the files that hold its buffers. */
void gltf_need_buffers(const gltf *document);

/* Declares the file that the `uri` of a buffer or an image names, if any. */
void gltf_need_uri(const gltf *document, const cJSON *object);

/* The bytes that a `uri` holds or names. `table` and `index` are for messages. */
bool gltf_load_uri(const gltf *document, const char *uri, const char *table, int32_t index,
                   gltf_bytes *bytes);

/* NULL when `object` is NULL or lacks the member. */
static inline const cJSON *gltf_member(const cJSON *object, const char *name) {
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, name) : NULL;
}

static inline const char *gltf_text(const cJSON *object, const char *name, const char *fallback) {
    const char *text = cJSON_GetStringValue(gltf_member(object, name));
    return text ? text : fallback;
}

/* A count or an offset: `fallback` when absent, and -1 when it is no whole number from 0 up. */
int64_t gltf_size(const cJSON *object, const char *name, int64_t fallback);

/* Fills `numbers` from an array. Leaves them alone when the member is absent. */
bool gltf_floats(const gltf *document, const cJSON *object, const char *name, float *numbers,
                 size_t count);

bool gltf_index_array(const gltf *document, const cJSON *object, const char *name,
                      gltf_table *table);

/* The index that `number` holds; or -1, after failing the call, when the table has no such item. */
int32_t gltf_index(const gltf *document, const gltf_table *table, const cJSON *number);

/* Likewise the item, or NULL. */
const cJSON *gltf_item(const gltf *document, const gltf_table *table, const cJSON *number);

/* The bytes of the buffer view that `object` names, from its `byteOffset` on. */
bool gltf_view(gltf *document, const cJSON *object, gltf_bytes *bytes, size_t *stride);

/* Unpacks an accessor into scratch memory, as MANE_F32 or MANE_I32. It must have `components`
 * numbers for each element, unless that is 0. */
bool gltf_accessor(gltf *document, const cJSON *number, mane_scalar scalar, uint32_t components,
                   mane_array *array);

#endif
