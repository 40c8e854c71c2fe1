/* Writes the parts of an Alembic archive. Samples go out as they come; the tree that names them is
 * built at the end, from the leaves up. Each function returns a reference to what it wrote. */
#ifndef MANE_FORMATS_BUILDER_H
#define MANE_FORMATS_BUILDER_H

#include "alembic/ogawa.h"
#include "alembic/sample.h"

typedef struct property_header {
    const char *name, *metadata;
    abc_kind kind;
    abc_pod pod;
    uint32_t extent;
} property_header;

/* The members of a compound or the children of an object, gathered within one call. */
typedef struct abc_members {
    list groups, headers;
} abc_members;

void begin_archive(abc_builder *builder, output *out);

/* `samples` holds `count` references. `timed` properties follow the archive's time sampling. */
void add_property(abc_builder *builder, abc_members *compound, const property_header *header,
                  const uint64_t *samples, size_t count, bool timed);

/* A scalar property of one sample. */
void add_constant(abc_builder *builder, abc_members *compound, const char *name, abc_pod pod,
                  uint32_t extent, const void *bytes, size_t size);

void add_compound(abc_builder *builder, abc_members *compound, const char *name,
                  const char *metadata, const abc_members *members);

void add_child(abc_builder *builder, abc_members *siblings, const char *name, const char *metadata,
               const abc_members *properties, const abc_members *children);

/* `frames` are those of the timed properties' samples. */
void end_archive(abc_builder *builder, const abc_members *properties, const abc_members *children,
                 const double *frames, size_t frame_count);

#endif
