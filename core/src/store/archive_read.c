/* Checksums catch accidents. Each size is also checked against the file's before anything is
 * allocated, so a file that was made wrong on purpose is refused all the same. */
#include "store/archive.h"
#include "util/file.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

/* Far above any real one, and small enough to allocate without asking. */
enum { LARGEST_INDEX = 1 << 28, MOST_MEMBERS = 1 << 14 };

/* A fuzzer cannot guess checksums, and would never reach what lies behind them. */
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
enum { FUZZING = true };
#else
enum { FUZZING = false };
#endif

static bool damaged(text *why_not, const char *how) {
    if (!why_not->chars) {
        text_addf(why_not, "it is damaged: %s", how);
    }
    return false;
}

/* Opens the file if it is not open, or its handle has gone stale. Returns 0 or an errno value. */
static int try_to_read(archive *in, uint64_t offset, void *bytes, size_t size, size_t *got) {
    if (in->file < 0 && (in->file = open_regular_file(in->path)) < 0) {
        return errno;
    }
    off_t end = lseek(in->file, 0, SEEK_END);
    ssize_t count = end >= 0 && lseek(in->file, (off_t)offset, SEEK_SET) >= 0
                        ? read_fully(in->file, bytes, size)
                        : -1;
    if (count < 0) {
        int problem = errno;
        (void)close(in->file);
        in->file = -1;
        return problem;
    }
    in->size = (uint64_t)end;
    *got = (size_t)count;
    return 0;
}

/* False also at the file's end, for which it gives no reason. */
static bool read_at(archive *in, uint64_t offset, void *bytes, size_t size, text *why_not) {
    size_t got = 0;
    int attempts = 0;
    do {
        in->problem = try_to_read(in, offset, bytes, size, &got);
    } while (should_retry(in->problem, &attempts));
    if (in->problem) {
        text_add(why_not, strerror(in->problem));
    }
    return !in->problem && got == size;
}

static bool lies_inside(const archive *in, extent where, text *why_not) {
    return (where.offset <= in->size && where.size <= in->size - where.offset) ||
           damaged(why_not, "it is too short for what it claims to hold");
}

static bool read_extent(archive *in, extent where, void *bytes, text *why_not) {
    return (read_at(in, where.offset, bytes, where.size, why_not) &&
            (FUZZING || hash_equal(hash_bytes(bytes, where.size), where.checksum))) ||
           damaged(why_not, "a checksum does not match");
}

/* To free. */
static char *read_small_extent(archive *in, extent where, text *why_not) {
    if (!lies_inside(in, where, why_not) ||
        (where.size > LARGEST_INDEX && !damaged(why_not, "its index is too large"))) {
        return NULL;
    }
    char *bytes = alloc_resized(NULL, where.size, 1);
    if (!read_extent(in, where, bytes, why_not)) {
        free(bytes);
        return NULL;
    }
    return bytes;
}

static bool read_header(archive *in, text *why_not) {
    archive_header header;
    if (!read_at(in, 0, &header, sizeof header, why_not) ||
        memcmp(header.magic, ARCHIVE_MAGIC, sizeof header.magic) != 0) {
        text_add(why_not, in->problem ? "" : "it was not written by Mane");
        return false;
    }
    if (header.version != ARCHIVE_VERSION) {
        text_addf(why_not, "it has format version %llu, and this Mane reads version %d",
                  (unsigned long long)header.version, ARCHIVE_VERSION);
        return false;
    }
    return true;
}

static bool read_index(archive *in, text *why_not) {
    extent index;
    if (in->size < sizeof(archive_header) + sizeof index ||
        !read_at(in, in->size - sizeof index, &index, sizeof index, why_not)) {
        return damaged(why_not, "it is cut short");
    }
    if (!(in->index = read_small_extent(in, index, why_not))) {
        return false;
    }
    if (index.size <= sizeof in->scene ||
        (index.size - sizeof in->scene) % sizeof(archive_record)) {
        return damaged(why_not, "its index has a wrong size");
    }
    memcpy(&in->scene, in->index, sizeof in->scene);
    in->checksum = index.checksum;
    in->records = (const archive_record *)(in->index + sizeof in->scene);
    in->record_count = (index.size - sizeof in->scene) / sizeof(archive_record);
    for (size_t i = 0; i < in->record_count; i++) {
        if (!(fabs(in->records[i].frame) <= FRAME_LIMIT) ||
            (i && in->records[i].frame <= in->records[i - 1].frame)) {
            return damaged(why_not, "its frames are out of order");
        }
    }
    return true;
}

bool archive_open(archive *in, const char *path, text *why_not) {
    *in = (archive){.path = alloc_string(path), .file = -1};
    return read_header(in, why_not) && read_index(in, why_not);
}

void archive_close(archive *in) {
    if (in->file >= 0) {
        (void)close(in->file);
    }
    free(in->path);
    free(in->index);
}

typedef struct outline_reader {
    archive *in;
    const registry *plugins;
    value_store *store;
    text *why_not;
    const char *at, *end;
    size_t members;
    table arrays; /* those read so far, so that what was shared is shared again */
} outline_reader;

static bool take(outline_reader *self, void *bytes, size_t size) {
    if ((size_t)(self->end - self->at) < size) {
        return damaged(self->why_not, "a value's outline is cut short");
    }
    memcpy(bytes, self->at, size);
    self->at += size;
    return true;
}

static const char *take_name(outline_reader *self) {
    const char *name = self->at;
    const char *zero = memchr(name, '\0', (size_t)(self->end - name));
    if (!zero) {
        damaged(self->why_not, "a name has no end");
        return NULL;
    }
    self->at = zero + 1;
    return name;
}

static bool take_count(outline_reader *self, uint64_t *count) {
    return take(self, count, sizeof *count) &&
           ((*count <= MOST_MEMBERS && (self->members += *count) <= MOST_MEMBERS) ||
            damaged(self->why_not, "a value has too many members"));
}

/* The reader holds it. */
static const array *read_array(outline_reader *self, stored_array stored) {
    if (stored.scalar > MANE_U8 || stored.components == 0 || stored.components > MAX_COMPONENTS ||
        stored.count > MANE_MAX_ELEMENTS ||
        stored.count * stored.components * mane_scalar_size(stored.scalar) != stored.data.size) {
        damaged(self->why_not, "an array's shape does not match its size");
        return NULL;
    }
    hash128 identity = hash_bytes(&stored, sizeof stored);
    array *read = table_find(&self->arrays, identity);
    if (read || !lies_inside(self->in, stored.data, self->why_not)) {
        return read;
    }
    read = array_create(self->store, stored.scalar, stored.components, stored.count);
    if (!read) {
        self->in->problem = ENOMEM;
        text_add(self->why_not, "there is not enough memory for it");
        return NULL;
    }
    table_add(&self->arrays, identity, read);
    return read_extent(self->in, stored.data, (void *)read->view.data, self->why_not) ? read : NULL;
}

static bool read_attributes(outline_reader *self, mane_value *value) {
    uint64_t count = 0;
    bool sound = take_count(self, &count);
    for (uint64_t i = 0; sound && i < count; i++) {
        const char *domain = take_name(self);
        const char *name = domain ? take_name(self) : NULL;
        stored_array stored;
        const array *read =
            name && take(self, &stored, sizeof stored) ? read_array(self, stored) : NULL;
        if ((sound = read != NULL)) {
            value_set_array(value, domain, name, &read->view);
        }
    }
    return sound;
}

static mane_value *read_value(outline_reader *self, int depth);

static bool read_references(outline_reader *self, mane_value *value, int depth) {
    uint64_t count = 0;
    bool sound = take_count(self, &count);
    for (uint64_t i = 0; sound && i < count; i++) {
        const char *name = take_name(self);
        mane_value *target = name ? read_value(self, depth + 1) : NULL;
        if ((sound = target != NULL)) {
            value_set_reference(value, name, target);
            mane_value_release(target);
        }
    }
    return sound;
}

static mane_value *read_value(outline_reader *self, int depth) {
    static const value_type untyped = {.descriptor = {.name = ""}};
    const char *type_name = take_name(self);
    if (!type_name ||
        (depth > MAX_REFERENCE_DEPTH && !damaged(self->why_not, "its values nest too deep"))) {
        return NULL;
    }
    const value_type *type =
        self->plugins ? registry_find_type(self->plugins, type_name) : &untyped;
    if (!type) {
        text_addf(self->why_not, "it holds a value of the type %.60s, which no plugin offers",
                  type_name);
        return NULL;
    }
    mane_value *value = value_create(self->store, type);
    if (!read_attributes(self, value) || !read_references(self, value, depth)) {
        mane_value_release(value);
        return NULL;
    }
    value->sealed = true;
    return value;
}

mane_value *archive_read(archive *in, size_t record, const registry *plugins, value_store *store,
                         text *why_not) {
    extent where = in->records[record].outline;
    char *outline = read_small_extent(in, where, why_not);
    if (!outline) {
        return NULL;
    }
    outline_reader self = {in, plugins, store, why_not, .at = outline, .end = outline + where.size};
    mane_value *value = read_value(&self, 0);
    for (size_t i = 0; i < self.arrays.capacity; i++) {
        if (self.arrays.slots[i].item) {
            array_release(self.arrays.slots[i].item);
        }
    }
    table_free(&self.arrays);
    free(outline);
    return value;
}
