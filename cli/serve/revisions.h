/* The data files of `sculpt` and `paint`. A stroke never changes one: it adds a revision, which the
 * graph's text then names. So undo, the journal and Save treat a stroke as any other edit. See
 * docs/brush-files.md. */
#ifndef MANE_SERVE_REVISIONS_H
#define MANE_SERVE_REVISIONS_H

#include "alloc.h"
#include "hand_file.h"
#include "serve/confinement.h"

/* A revision that could not be written, and is lent to the engine instead. */
typedef struct held_revision {
    char *path;
    hand_file file;
    bool is_written;
} held_revision;

typedef struct revisions {
    const confinement *rules;
    const char *graph_path;
    time_t began;
    uv_mutex_t lock;
    LIST(held_revision) held; /* only the evaluator adds and removes */
    string_list paths;        /* that this server has made revisions of */
} revisions;

void revisions_init(revisions *self, const confinement *rules, const char *graph_path);

/* Clears away the revisions that this server has made and nothing names. The engine has gone. */
void revisions_close(revisions *self);

/* By its extension; NULL for another kind of file. */
const char *magic_of(const char *path);

/* The file that a node's `path` stands for, to free. NULL, and why, if a page may not write it. */
char *revisions_locate(const revisions *self, const char *path, const char **why_not);

/* Returns 0, or the errno value for which it is only held in memory. [the evaluator's thread] */
int revisions_add(revisions *self, mane_engine *engine, const char *path, hand_file file);

/* For a new engine. [the evaluator's thread] */
void revisions_lend(revisions *self, mane_engine *engine);

/* Writes the held ones that the text names. Sets errno. [any thread] */
bool revisions_flush(revisions *self, const char *text);

/* Puts the file among the revisions of `path`, as one that is never cleared away. Sets errno. */
bool keep_as_saved(const char *path, hand_file file);

#endif
