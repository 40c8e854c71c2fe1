/* The data file of a node: a header, a table of records, and a pool of numbers that they index. See
 * docs/brush-files.md. */
#ifndef MANE_BRUSHES_STORE_H
#define MANE_BRUSHES_STORE_H

#include "hand_file.h"
#include "skin.h"

#define STORE_PARAMS(extension)                                                                    \
    {.name = "path",                                                                               \
     .kind = MANE_PATH,                                                                            \
     .flags = MANE_PARAM_UNHASHED,                                                                 \
     .help = "The `" extension "` file that holds the strokes' result. The viewer names one at "   \
             "the first stroke.",                                                                  \
     .group = "File"},                                                                             \
    {                                                                                              \
        .name = "revision", .kind = MANE_STRING,                                                   \
        .help = "The checksum of the contents that this graph goes with, which the viewer sets. "  \
                "Unset, the file is taken as it is.",                                              \
        .group = "File"                                                                            \
    }

/* A table of records of one size, and their numbers. */
typedef struct records {
    void *items;
    size_t count;
    float *numbers;
    size_t number_count;
} records;

typedef struct store_form {
    const char *magic;
    size_t record_size;
} store_form;

typedef struct stored {
    records all;      /* in scratch memory; every number is moderate */
    uint32_t setting; /* the operator's own */
    bool same_faces;  /* as the skin had when it was written */
    matrix since;     /* what has become of the skin's own space, and its units, since then */
} stored;

bool declare_store(mane_call *call);

/* Without a file, there are no records. */
bool read_store(mane_call *call, store_form form, const skin *on, stored *out);

/* Whether they are small enough for their squares and sums to be finite. */
bool are_moderate(const float *numbers, size_t count);

/* Fails the call. For what a checksum does not rule out. */
bool refuse_records(mane_call *call);

/* For a skin with other faces: drops `since` unless it brings the records nearer to the skin, as it
 * does not when the mesh is from another file with other units. `place` is the offset of a point in
 * a record. */
void doubt_motion(const skin *on, store_form form, size_t place, stored *file);

/* Adds the whole arrays "file", "revision", "path" and "named_revision", for the host that writes
 * the file. The last two are the parameters. */
bool add_store(mane_call *call, mane_value *binding, store_form form, const skin *on,
               uint32_t setting, records all);

#endif
