/* The graph's text: on disk, and as the pages have edited it. All of it is UTF-8 here, and the file
 * keeps its own encoding. [the loop's thread] */
#ifndef MANE_SERVE_DOCUMENT_H
#define MANE_SERVE_DOCUMENT_H

#include "files.h"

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
    edition base; /* the edition that the draft is based on */
    char *draft;  /* NULL while there are no unsaved edits */
} document;

/* A file that does not exist yet is an empty graph. Returns why it cannot be used, or NULL. Close
 * it either way. */
const char *document_open(document *self, const char *path);
void document_close(document *self);

static inline const char *document_text(const document *self) {
    return self->draft ? self->draft : self->disk.text;
}

/* Sets the draft. Returns whether the text changed. */
bool document_edit(document *self, const char *text);

/* Returns whether the text on disk has changed. Sets `why_not` for a missing or unusable file. */
bool document_reread(document *self, const char **why_not);

/* Sets errno. */
bool document_save(document *self, const char *text);

#endif
