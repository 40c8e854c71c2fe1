#include "alembic/builder.h"

enum { LIBRARY_VERSION = 10800, LONGEST_CYCLE = 16 };

static void append(abc_builder *builder, list *to, const void *bytes, size_t size) {
    builder->out->failed |= !list_append(builder->out->call, to, bytes, size, 1);
}

static void append_number(abc_builder *builder, list *to, size_t number) {
    uint32_t word = (uint32_t)number;
    append(builder, to, &word, sizeof word);
}

static void append_text(abc_builder *builder, list *to, const char *text) {
    append_number(builder, to, strlen(text));
    append(builder, to, text, strlen(text));
}

static void append_reference(abc_builder *builder, list *to, uint64_t reference) {
    append(builder, to, &reference, sizeof reference);
}

/* A block counts its bytes, and a group its references. */
static uint64_t put_counted(abc_builder *builder, uint64_t count, const void *bytes, size_t size) {
    uint64_t position = size > 0 ? builder->out->position : 0;
    if (size > 0) {
        put_bytes(builder->out, &count, sizeof count);
        put_bytes(builder->out, bytes, size);
    }
    return position;
}

static uint64_t put_block(abc_builder *builder, const void *bytes, size_t size) {
    return OGAWA_BLOCK | put_counted(builder, size, bytes, size);
}

static uint64_t put_group(abc_builder *builder, const list *references) {
    return put_counted(builder, references->count / 8, references->items, references->count);
}

void begin_archive(abc_builder *builder, output *out) {
    *builder = (abc_builder){.out = out};
    put_bytes(out, &(ogawa_header){0}, sizeof(ogawa_header));
}

/* All numbers take four bytes and all metadata is inline: an archive has a few dozen headers. */
static size_t header_info(const property_header *header) {
    return header->kind | 2u << INFO_WIDTH_SHIFT | header->pod << INFO_POD_SHIFT |
           header->extent << INFO_EXTENT_SHIFT |
           (*header->metadata ? (uint32_t)INLINE_METADATA << INFO_METADATA_SHIFT : 0);
}

static void append_names(abc_builder *builder, list *headers, const property_header *header) {
    append_text(builder, headers, header->name);
    if (*header->metadata) {
        append_text(builder, headers, header->metadata);
    }
}

void add_property(abc_builder *builder, abc_members *compound, const property_header *header,
                  const uint64_t *samples, size_t count, bool timed) {
    bool constant = true;
    for (size_t i = 1; i < count; i++) {
        constant &= samples[i] == samples[0];
    }
    list stored = {0};
    for (size_t i = 0; i < (constant ? 1 : count); i++) {
        append_reference(builder, &stored, samples[i]);
        if (header->kind == ABC_ARRAY) {
            append_reference(builder, &stored, OGAWA_BLOCK);
        }
    }
    append_reference(builder, &compound->groups, put_group(builder, &stored));
    append_number(builder, &compound->headers,
                  header_info(header) | (timed ? INFO_HAS_SAMPLING : 0) |
                      (constant ? INFO_CONSTANT : 0) |
                      (constant || header->kind == ABC_SCALAR ? INFO_HOMOGENEOUS : 0));
    append_number(builder, &compound->headers, count);
    if (timed) {
        append_number(builder, &compound->headers, 1);
    }
    append_names(builder, &compound->headers, header);
}

void add_constant(abc_builder *builder, abc_members *compound, const char *name, abc_pod pod,
                  uint32_t extent, const void *bytes, size_t size) {
    uint64_t sample =
        store_sample(builder, &(sample_source){.size = size, .bytes = bytes}, &(stored_sample){0});
    add_property(builder, compound, &(property_header){name, "", ABC_SCALAR, pod, extent}, &sample,
                 1, false);
}

static uint64_t put_compound(abc_builder *builder, const abc_members *members) {
    list group = {0};
    if (members->groups.count > 0) {
        append(builder, &group, members->groups.items, members->groups.count);
        append_reference(builder, &group,
                         put_block(builder, members->headers.items, members->headers.count));
    }
    return put_group(builder, &group);
}

void add_compound(abc_builder *builder, abc_members *compound, const char *name,
                  const char *metadata, const abc_members *members) {
    property_header header = {.name = name, .metadata = metadata, .kind = ABC_COMPOUND};
    append_reference(builder, &compound->groups, put_compound(builder, members));
    append_number(builder, &compound->headers, header_info(&header));
    append_names(builder, &compound->headers, &header);
}

static uint64_t put_object(abc_builder *builder, const abc_members *properties,
                           const abc_members *children) {
    list group = {0};
    list headers = {0};
    append_reference(builder, &group, put_compound(builder, properties));
    append(builder, &group, children->groups.items, children->groups.count);
    append(builder, &headers, children->headers.items, children->headers.count);
    /* Renderers instance objects with equal hashes, so these hash both contents and position. */
    uint64_t hashes[] = {builder->contents[0] ^ builder->out->position, builder->contents[1]};
    append(builder, &headers, hashes, sizeof hashes);
    append(builder, &headers, hashes, sizeof hashes);
    append_reference(builder, &group, put_block(builder, headers.items, headers.count));
    return put_group(builder, &group);
}

void add_child(abc_builder *builder, abc_members *siblings, const char *name, const char *metadata,
               const abc_members *properties, const abc_members *children) {
    append_reference(builder, &siblings->groups, put_object(builder, properties, children));
    append_text(builder, &siblings->headers, name);
    append(builder, &siblings->headers, &(uint8_t){INLINE_METADATA}, 1);
    append_text(builder, &siblings->headers, metadata);
}

static bool repeats_after(const double *frames, size_t count, size_t period) {
    for (size_t i = period; i < count; i++) {
        if (fabs(frames[i] - frames[i - period] - (frames[period] - frames[0])) > 1e-9) {
            return false;
        }
    }
    return period < count;
}

static void append_sampling(abc_builder *builder, list *to, const double *frames, size_t count,
                            double fps) {
    size_t period = 1;
    while (period <= LONGEST_CYCLE && !repeats_after(frames, count, period)) {
        period++;
    }
    bool cyclic = period <= LONGEST_CYCLE;
    double cycle = cyclic ? (frames[period] - frames[0]) / fps : count == 1 ? 1 / fps : ACYCLIC;
    append_number(builder, to, count);
    append(builder, to, &cycle, sizeof cycle);
    append_number(builder, to, cyclic ? period : count);
    for (size_t i = 0; i < (cyclic ? period : count); i++) {
        append(builder, to, &(double){frames[i] / fps}, sizeof(double));
    }
}

void end_archive(abc_builder *builder, const abc_members *properties, const abc_members *children,
                 const double *frames, size_t frame_count) {
    output *out = builder->out;
    list samplings = {0};
    append_sampling(builder, &samplings, &(double){0}, 1, 1); /* every archive's first */
    append_sampling(builder, &samplings, frames, frame_count, out->call->scene->fps);
    char fps[MANE_NUMBER_TEXT_SIZE + 1];
    *out->text->format_double(fps, out->call->scene->fps) = '\0';
    const char *metadata = scratch_format(out->call,
                                          "FramesPerTimeUnit=%s;_ai_Application=Mane;"
                                          "_ai_DCC_FPS=%s",
                                          fps, fps);
    list root = {0};
    append_reference(builder, &root, put_block(builder, &(int32_t){0}, 4));
    append_reference(builder, &root, put_block(builder, &(int32_t){LIBRARY_VERSION}, 4));
    append_reference(builder, &root, put_object(builder, properties, children));
    append_reference(builder, &root, put_block(builder, metadata, strlen(metadata)));
    append_reference(builder, &root, put_block(builder, samplings.items, samplings.count));
    append_reference(builder, &root, OGAWA_BLOCK);
    ogawa_header header = {{'O', 'g', 'a', 'w', 'a'}, 0xff, {0, 1}, put_group(builder, &root)};
    patch_bytes(out, 0, &header, sizeof header);
}
