/* What a page may have the engine read, write and run. */
#ifndef MANE_SERVE_CONFINEMENT_H
#define MANE_SERVE_CONFINEMENT_H

#include "mane/mane.h"
#include "string_list.h"

#include <uv.h>

typedef struct confinement {
    char *graph_file, *output_folder; /* absolute, and free of links */
    string_list readable;             /* likewise: the graph's folder, then those of --browse */
    string_list settings;             /* see unchecked.h */
    string_list granted[MANE_ACCESS_VARIABLE + 1]; /* what the trusted graph file names */
    bool trusting; /* while that text is being loaded: allow all, and grant it from then on */
    uv_mutex_t lock;
    void *own_files; /* a tsearch() tree of those that were first written by a page */
} confinement;

/* False, after printing an error, when a path cannot be resolved. Free it either way. */
bool confinement_init(confinement *self, const char *graph_path, const char *output_folder,
                      const string_list *browsed);
void confinement_free(confinement *self);

/* Whether the path is a readable folder, or below one. [any thread] */
bool confinement_shows(const confinement *self, const char *path);

/* Why a page may not keep strokes in that file and its folder of revisions, or NULL. [any thread]
 */
const char *confinement_refuse_data(const confinement *self, const char *path, const char *folder);

/* A mane_guard_fn for a confinement. */
const char *confinement_guard(void *user, mane_access access, const char *subject);

/* A saved graph is trusted when it is next opened, so a save must not add any access that is
 * refused now. Returns why it cannot be saved, to free; or NULL. */
char *confinement_vet(confinement *self, mane_engine *engine, const char *path, const char *text);

/* The same for a preset, which must be a new file in or below the graph's folder. */
char *confinement_vet_preset(confinement *self, mane_engine *engine, const char *path,
                             const char *text);

#endif
