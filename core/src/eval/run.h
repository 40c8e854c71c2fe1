/* The nodes and frames that a mane_run_options stands for. */
#ifndef MANE_EVAL_RUN_H
#define MANE_EVAL_RUN_H

#include "engine.h"
#include "store/bake.h"

typedef struct run {
    mane_graph *graph;
    mane_run_options options;
    LIST(node *) targets;
    LIST(double) frames;
    bake_writer *baking; /* gets the frames instead of any sinks */
} run;

/* Close it whether or not this succeeds. */
mane_status run_open(run *self, mane_graph *graph, const mane_run_options *options,
                     mane_error *error);
void run_close(run *self);

/* "node" or "node.port", past the nodes that are bypassed. */
output_ref find_resolved_output(const mane_graph *graph, const char *name, text *why_not);

/* Several outputs at one frame, in one plan. The values are NULL after a failure. */
mane_status evaluate_outputs(mane_graph *graph, double frame, const char *const *outputs,
                             size_t count, const mane_value **values, mane_error *error);

static inline stage final_stage(const node *target) {
    return is_sink(target->info.op) ? STAGE_SINK : STAGE_EVALUATE;
}

#endif
