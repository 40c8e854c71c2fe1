/* Stores the samples of an Alembic property, without keeping any in memory. */
#ifndef MANE_FORMATS_SAMPLE_H
#define MANE_FORMATS_SAMPLE_H

#include "write/output.h"

typedef struct abc_builder {
    output *out;
    uint64_t contents[2]; /* a hash of every sample so far */
} abc_builder;

/* Bytes in memory, or else made piece by piece. Pieces hold whole vectors. */
typedef struct sample_source {
    size_t size;
    const void *bytes;
    void (*fill)(const void *user, size_t offset, size_t size, void *to); /* [any thread] */
    const void *user;
} sample_source;

/* Enough of a sample in the file to know it again. Zero it to begin. */
typedef struct stored_sample {
    uint64_t reference;
    size_t size;
    uint64_t start_hash, hash[2];
} stored_sample;

/* Writes the sample and makes it `last`, unless that equals it. Returns its reference. */
uint64_t store_sample(abc_builder *builder, const sample_source *source, stored_sample *last);

#endif
