#include "gltf/document.h"

#include "json_tree.h"
#include "read/text.h"
#include "unicode.h"

typedef struct glb_chunk {
    uint32_t size;
    char type[4];
} glb_chunk;

typedef struct glb_header {
    char magic[4];
    uint32_t version, size;
    glb_chunk json;
} glb_header;

int64_t gltf_size(const cJSON *object, const char *name, int64_t fallback) {
    const cJSON *member = gltf_member(object, name);
    double number = cJSON_GetNumberValue(member);
    return !member                                                     ? fallback
           : number >= 0 && number < 0x1p48 && number == floor(number) ? (int64_t)number
                                                                       : -1;
}

bool gltf_floats(const gltf *document, const cJSON *object, const char *name, float *numbers,
                 size_t count) {
    const cJSON *array = gltf_member(object, name);
    const cJSON *item = cJSON_IsArray(array) ? array->child : NULL;
    size_t got = 0;
    for (; got < count && item && fabs(cJSON_GetNumberValue(item)) < 1e38; item = item->next) {
        numbers[got++] = (float)item->valuedouble;
    }
    return !array || (got == count && !item) ||
           fail_source(document->file, "`%s` of '%s' must be %zu numbers", name,
                       gltf_text(object, "name", ""), count);
}

bool gltf_index_array(const gltf *document, const cJSON *object, const char *name,
                      gltf_table *table) {
    const cJSON *array = gltf_member(object, name);
    if (array && !cJSON_IsArray(array)) {
        return fail_source(document->file, "`%s` must be an array", name);
    }
    list items = {0};
    for (const cJSON *item = array ? array->child : NULL; item; item = item->next) {
        if (!list_append(document->call, &items, &item, 1, sizeof(const cJSON *))) {
            return false;
        }
    }
    *table = (gltf_table){name, items.items, items.count};
    return true;
}

int32_t gltf_index(const gltf *document, const gltf_table *table, const cJSON *number) {
    double index = cJSON_GetNumberValue(number);
    if (index >= 0 && index < (double)table->count && index == floor(index)) {
        return (int32_t)index;
    }
    if (cJSON_IsNumber(number)) {
        fail_source(document->file, "it refers to %s[%.0f], but has only %zu", table->name, index,
                    table->count);
    } else {
        fail_source(document->file, "an index into `%s` is missing", table->name);
    }
    return -1;
}

const cJSON *gltf_item(const gltf *document, const gltf_table *table, const cJSON *number) {
    int32_t index = gltf_index(document, table, number);
    return index < 0 ? NULL : table->items[index];
}

/* ---- The JSON -------------------------------------------------------------------------------- */

static const char *read_glb_json(gltf *document) {
    source *file = document->file;
    glb_header header;
    if (!read_into(file, 0, &header, sizeof header, "a GLB header")) {
        return NULL;
    }
    if (header.version != 2 || memcmp(header.json.type, "JSON", 4) != 0) {
        fail_source(file, "this GLB is of version %u or damaged; export it again as glTF 2.0",
                    header.version);
        return NULL;
    }
    uint64_t next = sizeof header + (uint64_t)header.json.size;
    glb_chunk chunk = {0};
    if (next < header.size && !read_into(file, next, &chunk, sizeof chunk, "its binary chunk")) {
        return NULL;
    }
    if (memcmp(chunk.type, "BIN", 4) == 0) {
        document->chunk_offset = next + sizeof chunk;
        document->chunk_size = chunk.size;
    }
    return read_items(file, sizeof header, header.json.size, 1, "its JSON chunk");
}

static bool parse_text(gltf *document, const char *text) {
    const char *end = text;
    document->root = parse_plain_json(text, strlen(text), &end);
    return document->root || fail_source(document->file, "line %zu: this is not valid JSON%s",
                                         line_number(text, end), *end ? "" : "; it is cut off");
}

static bool check_readable(const gltf *document) {
    const char *version = gltf_text(gltf_member(document->root, "asset"), "version", "");
    if (*version != '2') {
        return fail_source(document->file, "`asset.version` is '%s'; export the file as glTF 2.0",
                           version);
    }
    const cJSON *extension;
    cJSON_ArrayForEach(extension, gltf_member(document->root, "extensionsRequired")) {
        const char *name = cJSON_GetStringValue(extension);
        if (name && strstr(name, "_compression")) {
            return fail_source(document->file, "it needs the extension %s; export it without",
                               name);
        }
    }
    return true;
}

bool gltf_open(source *file, gltf *document) {
    *document = (gltf){.file = file, .call = file->call};
    char magic[4] = {0};
    if (!read_into(file, 0, magic, sizeof magic, "a glTF document")) {
        return false;
    }
    const char *text = memcmp(magic, "glTF", 4) == 0 ? read_glb_json(document) : read_text(file);
    if (!text || !parse_text(document, text) || !check_readable(document)) {
        return false;
    }
    const cJSON *root = document->root;
    if (!gltf_index_array(document, root, "accessors", &document->accessors) ||
        !gltf_index_array(document, root, "animations", &document->animations) ||
        !gltf_index_array(document, root, "buffers", &document->buffers) ||
        !gltf_index_array(document, root, "bufferViews", &document->views) ||
        !gltf_index_array(document, root, "meshes", &document->meshes) ||
        !gltf_index_array(document, root, "nodes", &document->nodes) ||
        !gltf_index_array(document, root, "scenes", &document->scenes) ||
        !gltf_index_array(document, root, "skins", &document->skins)) {
        return false;
    }
    document->loaded = scratch_zeroed(file->call, document->buffers.count, sizeof(gltf_bytes));
    return document->loaded != NULL;
}

void gltf_close(gltf *document) {
    cJSON_Delete(document->root);
}

/* ---- Buffers --------------------------------------------------------------------------------- */

static bool is_data_uri(const char *uri) {
    return strncmp(uri, "data:", 5) == 0;
}

/* Beside the document, with %20 and the like decoded, and Windows' separators turned. */
static const char *buffer_path(const gltf *document, const char *uri) {
    char *name = mane_scratch(document->call, strlen(uri) + 1, 1);
    if (!name) {
        return "";
    }
    char *to = name;
    for (; *uri; uri++) {
        if (*uri == '%' && hex_digit(uri[1]) >= 0 && hex_digit(uri[2]) >= 0) {
            *to++ = (char)(hex_digit(uri[1]) << 4 | hex_digit(uri[2]));
            uri += 2;
        } else {
            *to++ = (char)(*uri == '\\' ? '/' : *uri);
        }
    }
    *to = '\0';
    const char *path = document->file->path;
    const char *slash = *name == '/' ? NULL : strrchr(path, '/');
    return scratch_format(document->call, "%.*s%s", slash ? (int)(slash + 1 - path) : 0, path,
                          name);
}

void gltf_need_uri(const gltf *document, const cJSON *object) {
    const char *uri = gltf_text(object, "uri", NULL);
    if (uri && !is_data_uri(uri)) {
        mane_need_file(document->call, buffer_path(document, uri));
    }
}

void gltf_need_buffers(const gltf *document) {
    for (size_t i = 0; i < document->buffers.count; i++) {
        gltf_need_uri(document, document->buffers.items[i]);
    }
}

static bool decode_data_uri(const gltf *document, const char *uri, gltf_bytes *bytes) {
    static const char alphabet[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint8_t worth[256] = {0}; /* one more than each letter's, so that 0 is no letter */
    for (size_t i = 0; alphabet[i]; i++) {
        worth[(uint8_t)alphabet[i]] = (uint8_t)(i + 1);
    }
    const char *at = strstr(uri, ";base64,");
    uint8_t *data = mane_scratch(document->call, strlen(uri), 1);
    size_t size = 0;
    uint32_t bits = 0;
    int bit_count = 0;
    for (at = at ? at + strlen(";base64,") : ":"; data && *at && *at != '='; at++) {
        if (!worth[(uint8_t)*at]) {
            return fail_source(document->file, "a buffer's data URI is not valid base64");
        }
        bits = (bits << 6 | (worth[(uint8_t)*at] - 1u)) & 0xffff;
        if ((bit_count += 6) >= 8) {
            data[size++] = (uint8_t)(bits >> (bit_count -= 8));
        }
    }
    *bytes = (gltf_bytes){data, size};
    return data != NULL;
}

bool gltf_load_uri(const gltf *document, const char *uri, const char *table, int32_t index,
                   gltf_bytes *bytes) {
    if (is_data_uri(uri)) {
        return decode_data_uri(document, uri, bytes);
    }
    if (strstr(uri, "://")) {
        return fail_source(document->file, "%s[%d] is at %s; only files beside it are read", table,
                           index, uri);
    }
    source companion = source_at(document->call, buffer_path(document, uri));
    bytes->data = read_whole(&companion);
    bytes->size = companion.size;
    close_source(&companion);
    return bytes->data != NULL;
}

static bool load_buffer(gltf *document, int32_t index) {
    gltf_bytes *bytes = &document->loaded[index];
    const char *uri = gltf_text(document->buffers.items[index], "uri", NULL);
    if (bytes->data) {
        return true;
    }
    if (!uri) {
        bytes->size = document->chunk_size;
        bytes->data = index == 0 && document->chunk_offset
                          ? read_items(document->file, document->chunk_offset, bytes->size, 1,
                                       "its binary chunk")
                          : NULL;
        return bytes->data || fail_source(document->file, "buffers[%d] has no `uri`", index);
    }
    return gltf_load_uri(document, uri, "buffers", index, bytes);
}

bool gltf_view(gltf *document, const cJSON *object, gltf_bytes *bytes, size_t *stride) {
    const cJSON *view = gltf_item(document, &document->views, gltf_member(object, "bufferView"));
    int32_t buffer =
        view ? gltf_index(document, &document->buffers, gltf_member(view, "buffer")) : -1;
    if (buffer < 0 || !load_buffer(document, buffer)) {
        return false;
    }
    const gltf_bytes *whole = &document->loaded[buffer];
    int64_t start = gltf_size(view, "byteOffset", 0);
    int64_t size = gltf_size(view, "byteLength", -1);
    int64_t skipped = gltf_size(object, "byteOffset", 0);
    int64_t step = gltf_size(view, "byteStride", 0);
    if (start < 0 || skipped < 0 || step < 0 || skipped > size ||
        start + size > (int64_t)whole->size) {
        return fail_source(document->file,
                           "bufferViews[%d] does not fit buffers[%d], which has %zu bytes; the "
                           "buffer is cut off or belongs to another export",
                           gltf_member(object, "bufferView")->valueint, buffer, whole->size);
    }
    *bytes = (gltf_bytes){whole->data + start + skipped, (size_t)(size - skipped)};
    *stride = (size_t)step;
    return true;
}
