/* The file format of bakes and of the cache's entries, which docs/bakes.md specifies: values of any
 * type, each under a frame and a key. Equal arrays are stored once, and every byte is covered by a
 * checksum. */
#ifndef MANE_STORE_ARCHIVE_H
#define MANE_STORE_ARCHIVE_H

#include "plugin/registry.h"

#include <assert.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "archives are little-endian");

#define ARCHIVE_MAGIC "MANEBAKE"
enum { ARCHIVE_VERSION = 1 };

/* A run of bytes in the file. */
typedef struct extent {
    uint64_t offset, size;
    hash128 checksum;
} extent;

typedef struct archive_header {
    char magic[8];
    uint64_t version;
} archive_header;

typedef struct archive_scene {
    double fps, first_frame, rest_frame, density, units_per_cm;
    uint64_t up;
} archive_scene;

typedef struct archive_record {
    double frame;
    hash128 key;
    extent outline; /* the value's type, names and shapes, and where its arrays are */
} archive_record;

/* The index is an archive_scene and then the records. The file ends with the index's extent. */

typedef struct stored_array {
    uint32_t scalar, components;
    uint64_t count;
    extent data;
} stored_array;

/* ---- Writing --------------------------------------------------------------------------------- */

typedef struct archive_writer {
    char *path, *temporary;
    int file;
    int problem; /* the first errno value */
    uint64_t size;
    table extents; /* by checksum */
    arena memory;
    text index;
} archive_writer;

static inline archive_scene archive_scene_of(const mane_scene *scene) {
    return (archive_scene){scene->fps,     scene->first_frame,  scene->rest_frame,
                           scene->density, scene->units_per_cm, scene->up};
}

/* A failure in these two is kept in `problem`. Frames may come in any order. */
void archive_begin(archive_writer *out, const char *path, const archive_scene *scene);
void archive_add(archive_writer *out, double frame, hash128 key, const mane_value *value);

/* Gives the file its name, or unless `complete` removes it. Returns 0 or an errno value. */
int archive_end(archive_writer *out, bool complete);

/* ---- Reading --------------------------------------------------------------------------------- */

typedef struct archive {
    char *path;
    int file;
    int problem; /* an errno value, when a failure says nothing about the contents */
    uint64_t size;
    hash128 checksum;
    archive_scene scene;
    const archive_record *records; /* at least one, by rising frame */
    size_t record_count;
    char *index;
} archive;

/* Close it whether or not this succeeds. */
bool archive_open(archive *in, const char *path, text *why_not);
void archive_close(archive *in);

/* The value is the caller's, and has not been validated. With `plugins` NULL, values of every type
 * are read as if of none, for checking alone. */
mane_value *archive_read(archive *in, size_t record, const registry *plugins, value_store *store,
                         text *why_not);

#endif
