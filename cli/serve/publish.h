/* Brings the data files that a graph names to the revisions that it names, when it is saved. All
 * the writing is done first, so the graph is not saved when they cannot be. Until the last rename,
 * the graph finds its revisions in their hidden folders. [the loop's thread] */
#ifndef MANE_SERVE_PUBLISH_H
#define MANE_SERVE_PUBLISH_H

#include "files.h"
#include "serve/revisions.h"

typedef struct data_file {
    char *path, *node;
    revision_name revision;
    char *warning;      /* why the file cannot be made to match, or NULL */
    staged_file staged; /* all zero if the file is as it should be */
} data_file;

typedef LIST(data_file) publication;

/* Returns why the text cannot be saved, to free; or NULL. End it either way. `name` is that of the
 * text's file, from the graph's folder. */
char *begin_publication(publication *self, revisions *store, const char *name, const char *text);

/* Returns what has gone wrong, to free; or NULL. */
char *end_publication(publication *self, bool is_saved);

#endif
