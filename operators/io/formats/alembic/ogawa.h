/* Alembic's Ogawa container, as the reader and the writer both need it.
 *
 * A file is a tree of groups and blocks, all little-endian. A group is a count and that many
 * references; a block is a size and that many bytes. On that Alembic builds:
 *
 *   root       version, library version, top object, metadata, time samplings, shared metadata
 *   object     its compound of properties, each child, then a block of the children's headers
 *   compound   each property, then a block of their headers
 *   scalar     a block for each stored sample
 *   array      two blocks for each stored sample: the elements, and dimensions if not just one
 *
 * A sample's block starts with a hash of the rest. Samples before the first change and after the
 * last are not stored. Metadata is text: key=value;key=value. */
#ifndef MANE_FORMATS_OGAWA_H
#define MANE_FORMATS_OGAWA_H

#include <float.h>
#include <stdint.h>

typedef struct ogawa_header {
    char magic[5];  /* Ogawa */
    uint8_t closed; /* 0xff once the file is complete */
    uint8_t version[2];
    uint64_t root;
} ogawa_header;

/* A reference is a position in the file, with this bit for a block. Position 0 is empty. */
#define OGAWA_BLOCK ((uint64_t)1 << 63)

enum {
    ROOT_VERSION,
    ROOT_LIBRARY,
    ROOT_TOP,
    ROOT_METADATA,
    ROOT_SAMPLINGS,
    ROOT_SHARED,
    ROOT_COUNT
};

enum {
    SAMPLE_HASH_SIZE = 16,
    OBJECT_HASHES_SIZE = 32, /* these end the block of an object's headers */
    INLINE_METADATA = 0xff   /* in place of an index into the shared metadata */
};

/* The time of a cycle in a sampling that has none. */
#define ACYCLIC (DBL_MAX / 32)

typedef enum abc_kind { ABC_COMPOUND, ABC_SCALAR, ABC_ARRAY } abc_kind;

typedef enum abc_pod {
    POD_BOOL,
    POD_U8,
    POD_I8,
    POD_U16,
    POD_I16,
    POD_U32,
    POD_I32,
    POD_U64,
    POD_I64,
    POD_F16,
    POD_F32,
    POD_F64,
    POD_STRING
} abc_pod;

/* A property's header starts with 32 bits. The numbers after them have 1, 2 or 4 bytes. */
enum {
    INFO_KIND_MASK = 3,
    INFO_WIDTH_SHIFT = 2,
    INFO_POD_SHIFT = 4,
    INFO_HAS_SAMPLING = 1 << 8,
    INFO_HAS_CHANGES = 1 << 9, /* the first and last samples that differ follow */
    INFO_HOMOGENEOUS = 1 << 10,
    INFO_CONSTANT = 1 << 11,
    INFO_EXTENT_SHIFT = 12,
    INFO_METADATA_SHIFT = 20
};

#endif
