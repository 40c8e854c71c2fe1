/* The graph's text: on disk, and as the pages have edited it. All of it is UTF-8 here, and the file
 * keeps its own encoding. [the loop's thread] */
#ifndef MANE_SERVE_DOCUMENT_H
#define MANE_SERVE_DOCUMENT_H

#include "files.h"

#include <cJSON.h>

typedef struct encoding {
    const char *name;
    bool has_mark; /* a byte order mark */
} encoding;

typedef struct edition {
    char *text;
    char stamp[24];
} edition;

typedef struct document {
    const char *path;
    file_bytes file; /* as last read or written */
    encoding form;
    bool is_unusable;       /* the file failed to load, and saving would overwrite it */
    unsigned long absences; /* consecutive polls that found no file */
    unsigned long editions;
    edition disk;
    edition base;     /* the edition that the draft is based on */
    char *draft;      /* NULL while there are no unsaved edits */
    cJSON *conflicts; /* of the draft, as a page has listed them; or NULL */
    bool is_restored; /* an earlier server left the draft */
} document;

/* Another graph's file as UTF-8, to free; NULL when it is no text. [any thread] */
char *read_graph_text(const char *path);

/* A file that does not exist yet is an empty graph. Returns why it cannot be used, or NULL. Close
 * it either way. */
const char *document_open(document *self, const char *path);
void document_close(document *self);

static inline const char *document_text(const document *self) {
    return self->draft ? self->draft : self->disk.text;
}

/* A draft that equals its base only stands in for a file that pages cannot read. */
bool document_has_edits(const document *self);

/* Sets the draft from an object with `text`, and perhaps `base` and `conflicts`. Returns whether
 * the text or the conflicts changed. */
bool document_edit(document *self, const cJSON *edit);

/* Adds those three members. */
void document_describe_draft(const document *self, cJSON *object);

/* GRAPH.unsaved, to free. */
char *document_copy_path(const document *self);

/* Returns whether the text on disk has changed. Sets `why_not` for a missing or unusable file. */
bool document_reread(document *self, const char **why_not);

/* Sets errno. */
bool document_save(document *self, const char *text);

#endif
