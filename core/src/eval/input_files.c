#include "eval/input_files.h"

#include "eval/context.h"
#include "util/file.h"

#include <stdlib.h>
#include <unistd.h>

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

void input_files_watch(input_files *files, const char *path) {
    find_or_add(files, path);
}

/* A file that cannot be read is keyed as such. The operator reports it if it matters. */
static hash128 hash_contents(input_file *file) {
    if (!file->hashed && hash_file(file->path, &file->contents) != 0) {
        file->contents = (hash128){0};
    }
    file->hashed = true;
    return file->contents;
}

void note_file_use(arena *memory, file_use **uses, const input_file *file) {
    file_use *use = arena_new(memory, file_use, 1);
    *use = (file_use){file, *uses};
    *uses = use;
}

static bool is_hashed(const input_files *files, const char *path) {
    const input_file *file = table_find(&files->by_path, hash_string(path));
    return file && file->hashed;
}

hash128 use_input_file(mane_graph *graph, file_request wanted, arena *memory, file_use **uses) {
    /* Looking up which frames are cached must not read a whole sequence. */
    if (graph->peeks && wanted.hashed && wanted.for_one_frame &&
        !is_hashed(&graph->files, wanted.path)) {
        free(graph->work.failure);
        graph->work.failure = string_format("%s has not been read", wanted.path);
        return (hash128){0};
    }
    input_file *file = find_or_add(&graph->files, wanted.path);
    note_file_use(memory, uses, file);
    return wanted.hashed && !graph->only_lists_files ? hash_contents(file) : (hash128){0};
}

static void add_sequence(hash128 *sum, mane_graph *graph, const mane_param *param,
                         const param_value *value) {
    glob_t found;
    param_find_sequence(value, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i];
        char *refusal = guard_refusal(graph->source.guard, param_access(param), path);
        if (!refusal) {
            hasher term = {0};
            hasher_add(&term, hash_string(path));
            hasher_add(&term, hash_contents(find_or_add(&graph->files, path)));
            hash_accumulate(sum, hasher_result(&term));
        }
        free(refusal);
    }
    globfree(&found);
}

hash128 use_whole_sequences(mane_graph *graph, const node *reader) {
    hash128 sum = hash_string("whole sequences");
    for (size_t i = 0; i < reader->info.op->param_count; i++) {
        if (is_hashed_sequence(&reader->info.op->params[i], &reader->params[i])) {
            add_sequence(&sum, graph, &reader->info.op->params[i], &reader->params[i]);
        }
    }
    return sum;
}

static const char *first_file(const task *self, bool (*is_wanted)(const input_file *, const char *),
                              const char *argument) {
    const file_use *lists[] = {memo_of(self->graph, self->at)->files, self->declared->files,
                               self->files};
    for (size_t i = 0; i < MANE_COUNT(lists); i++) {
        for (const file_use *use = lists[i]; use; use = use->next) {
            if (is_wanted(use->file, argument)) {
                return use->file->path;
            }
        }
    }
    return NULL;
}

static bool has_path(const input_file *file, const char *path) {
    return strcmp(file->path, path) == 0;
}

static bool has_changed(const input_file *file, const char *unused) {
    (void)unused;
    return !hash_equal(file->status, file_status(file->path));
}

/* A file that was not found is in the key as absent, so it counts as changed if it now exists. */
static void watch_file_of_sequence(task *self, const char *path) {
    input_files *files = &self->graph->files;
    uv_mutex_lock(&self->graph->work.lock);
    bool is_new = !table_find(&files->by_path, hash_string(path));
    input_file *file = find_or_add(files, path);
    if (is_new && access(path, F_OK) == 0) {
        file->status = (hash128){0};
    }
    note_file_use(&self->graph->work.memory, &self->files, file);
    uv_mutex_unlock(&self->graph->work.lock);
}

bool key_covers_file(task *self, const char *path) {
    if (self->at->reads_whole_sequences) {
        watch_file_of_sequence(self, path);
        return true;
    }
    return first_file(self, has_path, path) != NULL;
}

const char *changed_input_file(const task *self) {
    return first_file(self, has_changed, NULL);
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
