/* Bakes: the frames of one output in one archive, each with the recipe that made it. */
#ifndef MANE_STORE_BAKE_H
#define MANE_STORE_BAKE_H

#include "graph/model.h"

typedef struct bake_writer bake_writer;

/* `output` is the name of `baked`, and must outlast the writer. NULL after a failure. */
bake_writer *bake_begin(mane_graph *graph, const char *output, output_ref baked, const char *path,
                        mane_error *error);
mane_status bake_add_frame(bake_writer *out, double frame, mane_error *error);

/* The file appears only if `status` is MANE_OK. Returns the final status. */
mane_status bake_end(bake_writer *out, mane_status status, mane_error *error);

extern const mane_bake_service bake_service;
void bake_close(mane_bake *bake);

#endif
