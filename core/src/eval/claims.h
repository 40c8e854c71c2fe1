/* The files that a run reads and writes, known by what they are and not by how they are spelt, so
 * that no output replaces another of them. */
#ifndef MANE_EVAL_CLAIMS_H
#define MANE_EVAL_CLAIMS_H

#include "graph/model.h"

/* Zeroed to begin with. */
typedef struct claims {
    arena memory;
    table by_path, by_inode;
    table folders;   /* of the outputs, as strings */
    bool overwrites; /* an output exists already */
    char *conflict;  /* the first, as a message */
} claims;

/* `writer` is NULL for a file of the host's own. Claim the outputs before the inputs. */
void claim_output(claims *files, const model_source *graph, const node *writer, const char *path);

/* `role` completes "..., which". */
void claim_input(claims *files, const model_source *graph, const char *role, const char *path);

/* For a file that a running sink names: NULL if it may write it, or else why not, to free. */
char *claims_refusal(const claims *files, const node *writer, const char *path);

/* Removes what killed runs have left beside the outputs. */
void claims_tidy_folders(const claims *files);

void claims_free(claims *files);

#endif
