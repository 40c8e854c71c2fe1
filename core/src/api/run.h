/* The nodes and frames that a mane_run_options stands for. */
#ifndef MANE_API_RUN_H
#define MANE_API_RUN_H

#include "api/evaluate.h"

typedef struct run {
    mane_graph *graph;
    mane_run_options options;
    LIST(node *) targets;
    LIST(double) frames;
    claims files; /* see run_files.h */
    /* Unless NULL, it is called for each frame in place of evaluating targets. */
    mane_status (*take_frame)(struct run *self, double frame, mane_error *error);
} run;

/* Close it whether or not this succeeds. */
mane_status run_open(run *self, mane_graph *graph, const mane_run_options *options,
                     mane_error *error);

/* The same with one target, and the frames in rising order. */
mane_status run_open_frames(run *self, mane_graph *graph, node *target,
                            const mane_run_options *options, mane_error *error);

/* Its files must have been claimed. */
mane_status run_frames(run *self, mane_error *error);
void run_close(run *self);

static inline stage final_stage(const node *target) {
    return is_sink(target->info.op) ? STAGE_SINK : STAGE_EVALUATE;
}

#endif
