/* Keeps the draft on disk as it is made, in a hidden file beside the graph. Each server locks a
 * journal of its own, so one that nobody has locked was left behind. [the loop's thread] */
#ifndef MANE_SERVE_JOURNAL_H
#define MANE_SERVE_JOURNAL_H

#include "serve/document.h"

typedef struct journal {
    char *path;
    int lock;      /* -1 while there is no file */
    char *written; /* what the file holds, or NULL */
    char *remark;  /* for the user, about edits that could not be restored; or NULL */
} journal;

/* Gives `graph` the newest draft that was left behind, if any. `unique` names a new journal. */
void journal_open(journal *self, document *graph, const char *unique);

/* Writes the draft, or removes the journal when nothing is unsaved. Sets errno. */
bool journal_update(journal *self, const document *graph);

/* Leaves the file for the next server. */
void journal_close(journal *self);

#endif
