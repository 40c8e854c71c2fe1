#include "store/archive.h"
#include "util/file.h"
#include "util/temporary.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void put(archive_writer *out, const void *bytes, size_t size) {
    out->problem = out->problem ? out->problem : write_fully(out->file, bytes, size);
    out->size += size;
}

/* Writes the bytes unless the file has them already. */
static extent put_once(archive_writer *out, const void *bytes, size_t size) {
    hash128 checksum = hash_bytes(bytes, size);
    extent *where = table_find(&out->extents, checksum);
    if (!where) {
        where = arena_new(&out->memory, extent, 1);
        *where = (extent){out->size, size, checksum};
        table_add(&out->extents, checksum, where);
        put(out, bytes, size);
    }
    return *where;
}

static void add_count(text *outline, uint64_t count) {
    text_add_bytes(outline, (const char *)&count, sizeof count);
}

static void add_name(text *outline, const char *name) {
    text_add_bytes(outline, name, strlen(name) + 1);
}

static void put_value(archive_writer *out, const mane_value *value, text *outline) {
    add_name(outline, mane_value_type(value));
    add_count(outline, value->attributes.count);
    for (size_t i = 0; i < value->attributes.count; i++) {
        const mane_attribute *attribute = &value->attributes.items[i];
        const mane_array *view = attribute->array;
        stored_array stored = {view->scalar, view->components, view->count,
                               put_once(out, view->data, view->count * mane_element_size(view))};
        add_name(outline, attribute->domain);
        add_name(outline, attribute->name);
        text_add_bytes(outline, (const char *)&stored, sizeof stored);
    }
    add_count(outline, value->references.count);
    for (size_t i = 0; i < value->references.count; i++) {
        add_name(outline, value->references.items[i].name);
        put_value(out, value->references.items[i].target, outline);
    }
}

void archive_begin(archive_writer *out, const char *path, const archive_scene *scene) {
    *out = (archive_writer){.path = path_through_links(path)};
    out->file = create_temporary_beside(out->path, &out->temporary);
    out->problem = out->file < 0 ? errno : 0;
    archive_header header = {.version = ARCHIVE_VERSION};
    memcpy(header.magic, ARCHIVE_MAGIC, sizeof header.magic);
    put(out, &header, sizeof header);
    text_add_bytes(&out->index, (const char *)scene, sizeof *scene);
}

void archive_add(archive_writer *out, double frame, hash128 key, const mane_value *value) {
    text outline = {0};
    put_value(out, value, &outline);
    archive_record record = {frame, key, put_once(out, outline.chars, outline.length)};
    text_add_bytes(&out->index, (const char *)&record, sizeof record);
    free(outline.chars);
}

static int compare_frames(const void *a, const void *b) {
    double frames[] = {((const archive_record *)a)->frame, ((const archive_record *)b)->frame};
    return (frames[0] > frames[1]) - (frames[0] < frames[1]);
}

int archive_end(archive_writer *out, bool complete) {
    if (complete) {
        qsort(out->index.chars + sizeof(archive_scene),
              (out->index.length - sizeof(archive_scene)) / sizeof(archive_record),
              sizeof(archive_record), compare_frames);
        extent index = put_once(out, out->index.chars, out->index.length);
        put(out, &index, sizeof index);
    }
    if (out->file >= 0 && close(out->file) != 0 && !out->problem) {
        out->problem = errno;
    }
    if (complete && !out->problem && rename(out->temporary, out->path) != 0) {
        out->problem = errno;
    }
    if (out->temporary && (!complete || out->problem)) {
        (void)unlink(out->temporary);
    }
    free(out->path);
    free(out->temporary);
    free(out->index.chars);
    table_free(&out->extents);
    arena_free(&out->memory);
    return out->problem;
}
