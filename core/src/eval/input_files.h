/* The files that keys depend on. Each is hashed once by a graph, by its contents; its status is
 * kept only to notice a change since that moment. */
#ifndef MANE_EVAL_INPUT_FILES_H
#define MANE_EVAL_INPUT_FILES_H

#include "eval/task.h"

typedef struct input_files {
    table by_path;
    LIST(struct input_file *) in_order;
} input_files;

void input_files_free(input_files *files);

/* Has all files, or those that have changed, hashed anew at their next use. Returns the path of
 * one that has changed, or NULL. */
const char *input_files_forget(input_files *files, bool only_changed);

/* Watches a file that is in no key. */
void input_files_watch(input_files *files, const char *path);

typedef struct file_request {
    const char *path;
    bool hashed; /* else it is only watched, and its hash is zero */
    bool for_one_frame;
} file_request;

/* Adds the file to `uses`, and returns the hash of its contents. */
hash128 use_input_file(mane_graph *graph, file_request wanted, arena *memory, file_use **uses);
void note_file_use(arena *memory, file_use **uses, const struct input_file *file);

static inline bool is_hashed_sequence(const mane_param *param, const param_value *value) {
    return value->is_sequence && !(param->flags & (MANE_PARAM_OUTPUT | MANE_PARAM_UNHASHED));
}

/* The hash of every file in the node's input sequences. */
hash128 use_whole_sequences(mane_graph *graph, const node *reader);

/* Whether a running task's key depends on this file of one of its sequences. */
bool key_covers_file(task *self, const char *path);

/* The path of a file that the task reads and that has changed since it was hashed, or NULL. */
const char *changed_input_file(const task *self);

#endif
