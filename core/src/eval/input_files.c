/* The files that keys depend on. Each is hashed once by a graph, by its contents; its status is
 * kept only to notice a change between that moment and an operator's reading it. */
#include "engine.h"

#include <stdlib.h>
#include <sys/stat.h>

typedef struct input_file {
    hash128 contents, status;
    char path[];
} input_file;

static hash128 status_of(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0) {
        return (hash128){0};
    }
    hasher fields = {0};
    hasher_add_pair(&fields, status.st_ino, (uint64_t)status.st_size);
    hasher_add_pair(&fields, (uint64_t)status.st_ctim.tv_sec, (uint64_t)status.st_ctim.tv_nsec);
    return hasher_result(&fields);
}

static const input_file *find_or_add(mane_graph *graph, const char *path, bool hashed) {
    hash128 name = hash_string(path);
    name.high += hashed;
    input_file *file = table_find(&graph->input_files, name);
    if (!file) {
        file = alloc_zeroed(1, sizeof *file + strlen(path) + 1);
        memcpy(file->path, path, strlen(path) + 1);
        file->status = status_of(path);
        /* A file that cannot be read is keyed as such. The operator reports it if it matters. */
        if (hashed && hash_file(path, &file->contents) != 0) {
            file->contents = (hash128){0};
        }
        table_add(&graph->input_files, name, file);
    }
    return file;
}

hash128 use_input_file(mane_graph *graph, const node *reader, const char *path, double frame,
                       bool hashed) {
    const input_file *file = find_or_add(graph, path, hashed);
    node_memo *memo = memo_of(graph, reader);
    for (size_t i = memo->files.count; i-- > 0;) {
        if (memo->files.items[i].file == file) {
            /* Read at several frames: take it for all, which keeps the list short. */
            memo->files.items[i].frame = memo->files.items[i].frame == frame ? frame : EVERY_FRAME;
            return file->contents;
        }
    }
    list_push(&memo->files, (file_use){file, frame});
    return file->contents;
}

const char *changed_input_file(const task *self) {
    const node_memo *memo = memo_of(self->graph, self->at);
    for (size_t i = 0; i < memo->files.count; i++) {
        file_use use = memo->files.items[i];
        if ((use.frame == EVERY_FRAME || use.frame == self->frame) &&
            !hash_equal(use.file->status, status_of(use.file->path))) {
            return use.file->path;
        }
    }
    return NULL;
}

void forget_input_files(mane_graph *graph) {
    for (size_t i = 0; i < graph->input_files.capacity; i++) {
        free(graph->input_files.slots[i].item);
    }
    table_free(&graph->input_files);
}
