#include "eval/input_files.h"

#include "eval/context.h"
#include "util/file.h"

#include <stdlib.h>

typedef struct input_file {
    hash128 contents, status;
    bool hashed;
    char path[];
} input_file;

static input_file *find_or_add(input_files *files, const char *path) {
    input_file *file = table_find(&files->by_path, hash_string(path));
    if (!file) {
        file = alloc_zeroed(1, sizeof *file + strlen(path) + 1);
        memcpy(file->path, path, strlen(path) + 1);
        file->status = file_status(path);
        table_add(&files->by_path, hash_string(path), file);
        list_push(&files->in_order, file);
    }
    return file;
}

/* A file that cannot be read is keyed as such. The operator reports it if it matters. */
static void hash_contents(input_file *file) {
    if (!file->hashed && hash_file(file->path, &file->contents) != 0) {
        file->contents = (hash128){0};
    }
    file->hashed = true;
}

static void note_use(node_memo *memo, const input_file *file, double frame) {
    for (size_t i = memo->files.count; i-- > 0;) {
        if (memo->files.items[i].file == file) {
            /* Read at several frames: take it for all, which keeps the list short. */
            memo->files.items[i].frame = memo->files.items[i].frame == frame ? frame : EVERY_FRAME;
            return;
        }
    }
    list_push(&memo->files, (file_use){file, frame});
}

static bool is_hashed(const input_files *files, const char *path) {
    const input_file *file = table_find(&files->by_path, hash_string(path));
    return file && file->hashed;
}

hash128 use_input_file(mane_graph *graph, const node *reader, const char *path, double frame,
                       bool hashed) {
    /* A peek along the timeline must not read a whole sequence. */
    if (graph->peeks && hashed && frame != EVERY_FRAME && !is_hashed(&graph->files, path)) {
        free(graph->work.failure);
        graph->work.failure = string_format("%s has not been read", path);
        return (hash128){0};
    }
    input_file *file = find_or_add(&graph->files, path);
    note_use(memo_of(graph, reader), file, frame);
    if (hashed) {
        hash_contents(file);
    }
    return hashed ? file->contents : (hash128){0};
}

const char *changed_input_file(const task *self) {
    const node_memo *memo = memo_of(self->graph, self->at);
    for (size_t i = 0; i < memo->files.count; i++) {
        file_use use = memo->files.items[i];
        if ((use.frame == EVERY_FRAME || use.frame == self->frame) &&
            !hash_equal(use.file->status, file_status(use.file->path))) {
            return use.file->path;
        }
    }
    return NULL;
}

const char *input_files_forget(input_files *files, bool only_changed) {
    const char *changed = NULL;
    for (size_t i = 0; i < files->in_order.count; i++) {
        input_file *file = files->in_order.items[i];
        hash128 status = file_status(file->path);
        bool same = hash_equal(status, file->status);
        changed = same ? changed : file->path;
        file->hashed &= same && only_changed;
        file->status = status;
    }
    return changed;
}

void input_files_free(input_files *files) {
    for (size_t i = 0; i < files->in_order.count; i++) {
        free(files->in_order.items[i]);
    }
    free(files->in_order.items);
    table_free(&files->by_path);
}

const char *mane_graph_input_file(const mane_graph *graph, size_t index) {
    return index < graph->files.in_order.count ? graph->files.in_order.items[index]->path : NULL;
}
