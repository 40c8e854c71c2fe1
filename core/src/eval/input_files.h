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

/* Has the file watched, and returns the hash of its contents if that is wanted. */
hash128 use_input_file(mane_graph *graph, const node *reader, const char *path, double frame,
                       bool hashed);

/* The path of a file that the task reads and that has changed since it was hashed, or NULL. */
const char *changed_input_file(const task *self);

#endif
