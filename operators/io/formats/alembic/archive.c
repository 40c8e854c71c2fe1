#include "alembic/archive.h"

#include "math/half.h"

#include "read/text.h"

static bool fail_damaged(const abc_archive *archive, const char *what) {
    return fail_source(archive->file, "the archive is damaged in %s; copy or export it again",
                       what);
}

/* ---- Groups and blocks ----------------------------------------------------------------------- */

static bool group_size(abc_archive *archive, uint64_t group, uint64_t *size) {
    *size = 0;
    if (group & OGAWA_BLOCK) {
        return fail_damaged(archive, "its tree");
    }
    return group == 0 || (read_into(archive->file, group, size, sizeof *size, "a group") &&
                          check_extent(archive->file, group + 8, *size, 8, "a group"));
}

static bool group_child(abc_archive *archive, uint64_t group, uint64_t index, uint64_t *child) {
    uint64_t size;
    return group_size(archive, group, &size) &&
           (index < size ? read_into(archive->file, group + 8 + 8 * index, child, 8, "a group")
                         : fail_damaged(archive, "a group, which lacks a member"));
}

/* Bytes in scratch memory, consumed from the front. */
typedef struct block {
    const uint8_t *at;
    size_t size;
    bool overrun;
} block;

/* Reads a group's member, but for its first `skipped` bytes. */
static bool read_block(abc_archive *archive, uint64_t group, uint64_t index, size_t skipped,
                       block *out) {
    uint64_t reference = 0;
    uint64_t size = 0;
    *out = (block){0};
    if (!group_child(archive, group, index, &reference)) {
        return false;
    }
    uint64_t position = reference & ~OGAWA_BLOCK;
    if (position == reference) {
        return fail_damaged(archive, "its tree");
    }
    if (position && !read_into(archive->file, position, &size, sizeof size, "a block")) {
        return false;
    }
    out->size = size > skipped ? size - skipped : 0;
    out->at =
        read_items(archive->file, out->size ? position + 8 + skipped : 0, out->size, 1, "a block");
    return out->at != NULL;
}

static bool spend(abc_archive *archive, size_t bytes) {
    if (bytes > archive->allowance) {
        return fail_damaged(archive, "its tree, which has no end");
    }
    archive->allowance -= bytes;
    return true;
}

/* The last member of a group, or nothing for an empty one. */
static bool read_headers(abc_archive *archive, uint64_t group, block *out) {
    uint64_t size;
    uint64_t last = 0;
    *out = (block){0};
    if (!group_size(archive, group, &size) ||
        (size > 0 && !group_child(archive, group, size - 1, &last))) {
        return false;
    }
    return (!(last & OGAWA_BLOCK) || read_block(archive, group, size - 1, 0, out)) &&
           spend(archive, out->size + 64);
}

/* NULL, and `overrun` set, when the block has too few. */
static const void *take(block *from, size_t size) {
    if (from->overrun || size > from->size) {
        *from = (block){.overrun = true};
        return NULL;
    }
    const uint8_t *taken = from->at;
    from->at += size;
    from->size -= size;
    return taken;
}

static uint32_t take_number(block *from, size_t size) {
    uint32_t number = 0;
    const void *bytes = take(from, size);
    if (bytes) {
        memcpy(&number, bytes, size);
    }
    return number;
}

/* A length of `width` bytes, and that much text. */
static const char *take_text(const abc_archive *archive, block *from, size_t width) {
    uint32_t length = take_number(from, width);
    const char *text = length > 0 && length <= INT32_MAX ? take(from, length) : NULL;
    return text ? scratch_format(archive->file->call, "%.*s", (int)length, text) : "";
}

static const char *take_metadata(const abc_archive *archive, block *from, uint32_t index,
                                 size_t width) {
    if (index == INLINE_METADATA) {
        return take_text(archive, from, width);
    }
    from->overrun |= index > archive->shared_metadata.count;
    return index == 0 || from->overrun ? ""
                                       : ((const char **)archive->shared_metadata.items)[index - 1];
}

/* ---- The archive ----------------------------------------------------------------------------- */

static bool read_samplings(abc_archive *archive, uint64_t root) {
    mane_call *call = archive->file->call;
    block bytes;
    if (!read_block(archive, root, ROOT_SAMPLINGS, 0, &bytes)) {
        return false;
    }
    while (bytes.size > 0) {
        take_number(&bytes, 4); /* the most samples of any property */
        const void *cycle = take(&bytes, sizeof(double));
        size_t count = take_number(&bytes, 4);
        const void *stored = take(&bytes, count * sizeof(double));
        list times = {0};
        if (!cycle || !stored || count == 0) {
            return fail_damaged(archive, "its time samplings");
        }
        abc_sampling *sampling = list_extend(call, &archive->samplings, 1, sizeof *sampling);
        if (!sampling || !list_append(call, &times, stored, count, sizeof(double))) {
            return false;
        }
        *sampling = (abc_sampling){.times = times.items, .count = count};
        memcpy(&sampling->cycle, cycle, sizeof(double));
    }
    return true;
}

static bool read_shared_metadata(abc_archive *archive, uint64_t root) {
    block bytes;
    bool ok = read_block(archive, root, ROOT_SHARED, 0, &bytes);
    while (ok && bytes.size > 0 && archive->shared_metadata.count < INLINE_METADATA) {
        const char *text = take_text(archive, &bytes, 1);
        ok = list_append(archive->file->call, &archive->shared_metadata, &text, 1, sizeof text);
    }
    return ok;
}

bool abc_open(source *file, abc_archive *archive) {
    *archive = (abc_archive){.file = file, .top = {"", "", 0}};
    ogawa_header header;
    if (!read_into(file, 0, &header, sizeof header, "an Alembic header")) {
        return false;
    }
    if (memcmp(header.magic, "\x89HDF", 4) == 0) {
        return fail_source(file, "this is an HDF5 archive, Alembic's old format; export it as "
                                 "Ogawa, or convert it with `abcconvert -toOgawa`");
    }
    if (memcmp(header.magic, "Ogawa", 5) != 0) {
        return fail_source(file, "this is not an Alembic archive, which starts with Ogawa");
    }
    if (header.closed != 0xff) {
        return fail_source(file, "the archive was never closed: its export failed or still runs");
    }
    archive->root = header.root;
    archive->allowance = 16 * file->size + (1 << 22);
    return group_child(archive, header.root, ROOT_TOP, &archive->top.group) &&
           read_samplings(archive, header.root) && read_shared_metadata(archive, header.root);
}

bool abc_children(abc_archive *archive, const abc_object *object, list *children) {
    block headers;
    *children = (list){0};
    if (!read_headers(archive, object->group, &headers)) {
        return false;
    }
    while (headers.size > OBJECT_HASHES_SIZE) {
        abc_object child = {.name = take_text(archive, &headers, 4)};
        child.metadata = take_metadata(archive, &headers, take_number(&headers, 1), 4);
        if (headers.overrun) {
            return fail_damaged(archive, "an object's header");
        }
        if (!group_child(archive, object->group, 1 + children->count, &child.group) ||
            !list_append(archive->file->call, children, &child, 1, sizeof child)) {
            return false;
        }
    }
    return true;
}

static bool take_property(const abc_archive *archive, block *from, abc_property *property) {
    uint32_t info = take_number(from, 4);
    size_t width = (size_t)1 << (info >> INFO_WIDTH_SHIFT & 3);
    uint32_t kind = info & INFO_KIND_MASK;
    uint32_t sampling = 0;
    if (width > 4) {
        return false;
    }
    *property = (abc_property){.kind = kind < ABC_ARRAY ? kind : ABC_ARRAY,
                               .pod = info >> INFO_POD_SHIFT & 0xf,
                               .extent = info >> INFO_EXTENT_SHIFT & 0xff};
    if (kind != ABC_COMPOUND) {
        property->sample_count = take_number(from, width);
        if (info & INFO_HAS_CHANGES) {
            property->first_change = take_number(from, width);
            property->last_change = take_number(from, width);
        } else if (!(info & INFO_CONSTANT) && property->sample_count > 0) {
            property->first_change = 1;
            property->last_change = property->sample_count - 1;
        }
        sampling = info & INFO_HAS_SAMPLING ? take_number(from, width) : 0;
    }
    property->name = take_text(archive, from, width);
    property->metadata = take_metadata(archive, from, info >> INFO_METADATA_SHIFT & 0xff, width);
    if (from->overrun || sampling >= archive->samplings.count) {
        return false;
    }
    property->sampling = (const abc_sampling *)archive->samplings.items + sampling;
    return true;
}

bool abc_properties(abc_archive *archive, const abc_property *compound, list *properties) {
    block headers = {0};
    *properties = (list){0};
    if (compound && compound->kind == ABC_COMPOUND &&
        !read_headers(archive, compound->group, &headers)) {
        return false;
    }
    while (headers.size > 0) {
        abc_property property;
        if (!take_property(archive, &headers, &property)) {
            return fail_damaged(archive, "a property's header");
        }
        if (!group_child(archive, compound->group, properties->count, &property.group) ||
            !list_append(archive->file->call, properties, &property, 1, sizeof property)) {
            return false;
        }
    }
    return true;
}

bool abc_object_properties(abc_archive *archive, const abc_object *object, list *properties) {
    abc_property top = {.kind = ABC_COMPOUND};
    return (object->group == 0 || group_child(archive, object->group, 0, &top.group)) &&
           abc_properties(archive, &top, properties);
}

const abc_property *abc_find(const list *properties, const char *name) {
    const abc_property *each = properties->items;
    for (size_t i = 0; i < properties->count; i++) {
        if (strcmp(each[i].name, name) == 0) {
            return &each[i];
        }
    }
    return NULL;
}

const char *abc_metadata(const char *metadata, const char *key) {
    size_t length = strlen(key);
    for (const char *at = metadata; *at; at += *at == ';') {
        if (strncmp(at, key, length) == 0 && at[length] == '=') {
            return at + length + 1;
        }
        at += strcspn(at, ";");
    }
    return "";
}

bool abc_metadata_is(const char *metadata, const char *key, const char *prefix) {
    return strncmp(abc_metadata(metadata, key), prefix, strlen(prefix)) == 0;
}

bool abc_stated_rate(abc_archive *archive, double *rate) {
    block bytes;
    if (!read_block(archive, archive->root, ROOT_METADATA, 0, &bytes)) {
        return false;
    }
    decimal number;
    const char *metadata = bytes.at ? (const char *)bytes.at : "";
    bool stated = scan_decimal(abc_metadata(metadata, "FramesPerTimeUnit"), &number) ||
                  scan_decimal(abc_metadata(metadata, "_ai_DCC_FPS"), &number);
    *rate = stated ? decimal_to_double(&number) : 0;
    return true;
}

/* ---- Samples --------------------------------------------------------------------------------- */

double abc_time(const abc_property *property, size_t sample) {
    const abc_sampling *sampling = property->sampling;
    size_t cycles = sample / sampling->count;
    return sampling->times[sample % sampling->count] + (double)cycles * sampling->cycle;
}

key_span abc_span(const abc_archive *archive, const abc_property *property, double seconds) {
    if (!abc_changes(property) || property->sample_count < 2) {
        return (key_span){0, 0};
    }
    size_t last = property->sample_count - 1;
    seconds = looped_time(archive->file, seconds, abc_time(property, 0), abc_time(property, last));
    size_t low = 0;
    for (size_t high = last; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        *(abc_time(property, middle) <= seconds ? &low : &high) = middle;
    }
    double before = abc_time(property, low);
    double blend = (seconds - before) / (abc_time(property, low + 1) - before);
    /* Exporters round their times, often to floats; a frame must still meet its sample. */
    if (blend > 1 - 1e-3) {
        return (key_span){low + 1, 0};
    }
    return (key_span){low, blend > 1e-3 ? blend : 0};
}

static bool widen(mane_call *call, abc_pod pod, mane_array *array) {
    size_t count = array->count * array->components;
    void *wide = mane_scratch(call, count, 4);
    for (size_t i = 0; wide && i < count; i++) {
        if (pod == POD_F16) {
            ((float *)wide)[i] = half_to_float(((const uint16_t *)array->data)[i]);
        } else {
            ((int32_t *)wide)[i] = pod == POD_I8    ? (int32_t)((const int8_t *)array->data)[i]
                                   : pod == POD_I16 ? ((const int16_t *)array->data)[i]
                                                    : ((const uint16_t *)array->data)[i];
        }
    }
    array->data = wide;
    return wide != NULL;
}

bool abc_sample(abc_archive *archive, const abc_property *property, size_t sample,
                mane_array *array) {
    static const struct {
        size_t size;
        mane_scalar scalar;
    } pods[] = {{1, MANE_U8},  {1, MANE_U8},  {1, MANE_I32}, {2, MANE_I32}, {2, MANE_I32},
                {4, MANE_I32}, {4, MANE_I32}, {8, MANE_I64}, {8, MANE_I64}, {2, MANE_F32},
                {4, MANE_F32}, {8, MANE_F64}, {1, MANE_U8}};
    *array = (mane_array){.components = 1};
    if (!property || property->kind == ABC_COMPOUND || property->sample_count == 0 ||
        property->pod >= MANE_COUNT(pods) || property->extent == 0) {
        return true;
    }
    size_t held = sample < property->last_change ? sample : property->last_change;
    size_t stored =
        held < property->first_change || held == 0 ? 0 : held - property->first_change + 1;
    block bytes;
    if (!read_block(archive, property->group, property->kind == ABC_ARRAY ? 2 * stored : stored,
                    SAMPLE_HASH_SIZE, &bytes)) {
        return false;
    }
    size_t size = pods[property->pod].size;
    *array = (mane_array){bytes.at, bytes.size / (size * property->extent), property->extent,
                          pods[property->pod].scalar};
    return size == mane_scalar_size(array->scalar) ||
           widen(archive->file->call, property->pod, array);
}
