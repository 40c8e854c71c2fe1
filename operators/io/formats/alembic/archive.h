/* An Alembic archive being read: objects, properties and samples, without their meaning. Only what
 * is asked for is fetched, so a frame of a huge cache costs what that frame holds. */
#ifndef MANE_FORMATS_ARCHIVE_H
#define MANE_FORMATS_ARCHIVE_H

#include "alembic/ogawa.h"
#include "read/source.h"

typedef struct abc_sampling {
    double cycle; /* in seconds */
    const double *times;
    size_t count;
} abc_sampling;

typedef struct abc_object {
    const char *name, *metadata;
    uint64_t group;
} abc_object;

typedef struct abc_property {
    const char *name, *metadata;
    uint64_t group;
    abc_kind kind;
    abc_pod pod;
    uint32_t extent;
    uint32_t sample_count, first_change, last_change;
    const abc_sampling *sampling;
} abc_property;

typedef struct abc_archive {
    source *file;
    list samplings;       /* abc_sampling */
    list shared_metadata; /* const char * */
    abc_object top;
    uint64_t root;
    uint64_t allowance; /* of header bytes; stops the walk of a cyclic tree */
} abc_archive;

bool abc_open(source *file, abc_archive *archive);

/* The frames per second that the archive states; 0 when it states none. */
bool abc_stated_rate(abc_archive *archive, double *rate);

/* These fill a list of abc_object or abc_property. `compound` may be NULL, for none. */
bool abc_children(abc_archive *archive, const abc_object *object, list *children);
bool abc_object_properties(abc_archive *archive, const abc_object *object, list *properties);
bool abc_properties(abc_archive *archive, const abc_property *compound, list *properties);

/* NULL when there is none. */
const abc_property *abc_find(const list *properties, const char *name);

/* Whether the value of `key` starts with `prefix`. */
bool abc_metadata_is(const char *metadata, const char *key, const char *prefix);

/* The value of `key`, which runs to a semicolon or the end; "" when there is none. */
const char *abc_metadata(const char *metadata, const char *key);

static inline bool abc_changes(const abc_property *property) {
    return property && property->kind != ABC_COMPOUND && property->last_change > 0;
}

/* The sample at or before a time in seconds. */
key_span abc_span(const abc_archive *archive, const abc_property *property, double seconds);

double abc_time(const abc_property *property, size_t sample);

/* One sample in scratch memory, widened to a type that Mane has; a string comes as its bytes. A
 * property that is NULL, a compound or without samples gives no elements. */
bool abc_sample(abc_archive *archive, const abc_property *property, size_t sample,
                mane_array *array);

#endif
