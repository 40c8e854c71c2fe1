/* Finds the simulations that a run needs by planning it and running nothing. The links alone would
 * not tell: a bake needs none of what is above it, and a shutter looks past the last frame. */
#include "api/run.h"
#include "eval/plan.h"

#include <stdlib.h>

typedef LIST(const node *) node_list;

static mane_status plan_frame(const run *self, mane_graph *stand_in, double frame,
                              node_list *simulations, mane_error *error) {
    plan *work = &stand_in->work;
    mane_status status = MANE_OK;
    for (size_t i = 0; i < self->targets.count && status == MANE_OK; i++) {
        node *target = self->targets.items[i];
        status = plan_walk(stand_in, target, final_stage(target), frame)
                     ? MANE_OK
                     : plan_error(stand_in, error);
    }
    /* A simulation's first step has edges only in the first plan that reaches it. */
    for (size_t i = 0; i < work->tasks.count; i++) {
        const task *planned = work->tasks.items[i];
        if (planned->stage == STAGE_STEP && planned->steps == 0 && planned->edges) {
            list_push(simulations, planned->at);
        }
    }
    plan_clear(work);
    return status;
}

mane_status mane_graph_forecast(mane_graph *graph, const mane_run_options *options,
                                mane_simulation_fn *found, void *user, mane_error *error) {
    run self;
    mane_status status = run_open(&self, graph, options, error);
    mane_graph stand_in;
    graph_open_stand_in(&stand_in, graph);
    stand_in.run_frames = self.frames.items;
    stand_in.run_frame_count = self.frames.count;
    node_list simulations = {0};
    for (size_t i = 0; i < self.frames.count && status == MANE_OK; i++) {
        status = plan_frame(&self, &stand_in, self.frames.items[i], &simulations, error);
    }
    for (size_t i = 0; i < simulations.count && status == MANE_OK; i++) {
        const node_memo *memo = memo_of(&stand_in, simulations.items[i]);
        found(user, &simulations.items[i]->info, memo->start_frame,
              memo->start_frame + (double)(memo->state_keys.count - 1));
    }
    free(simulations.items);
    graph_free_work(&stand_in);
    run_close(&self);
    return status;
}
