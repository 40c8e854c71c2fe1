/* Takes the host's values for `input` nodes, and tells it which ones a frame needs. */
#include "api/evaluate.h"
#include "eval/plan.h"
#include "eval/provided.h"
#include "graph/host_inputs.h"

#include <stdlib.h>

const char *mane_node_input_name(const mane_node_info *info) {
    const node *at = (const node *)info;
    return is_host_input(at) ? host_input_text(at, "name") : NULL;
}

mane_status mane_graph_provide(mane_graph *graph, const char *name, double frame,
                               const mane_value *value, mane_error *error) {
    if (!value || value->store != &graph->engine->values) {
        return error_set(error, MANE_INVALID, "\"%s\" needs a value of the graph's own engine",
                         name);
    }
    mane_status status = check_frame(frame, error);
    if (status == MANE_OK) {
        ((mane_value *)value)->sealed = true;
        if (provided_set(graph->provided, name, frame, value)) {
            graph_forget_memos(graph);
        }
    }
    return status;
}

void mane_graph_withdraw(mane_graph *graph, const char *name) {
    if (provided_withdraw(graph->provided, name)) {
        graph_forget_memos(graph);
    }
}

typedef struct input_use {
    const char *name;
    double frame;
} input_use;

static int compare_uses(const void *first, const void *second) {
    const input_use *a = first;
    const input_use *b = second;
    return a->frame == b->frame ? strcmp(a->name, b->name) : a->frame < b->frame ? -1 : 1;
}

static void tell_uses(const plan *work, mane_input_fn *found, void *user) {
    input_use *uses = alloc_zeroed(work->tasks.count, sizeof *uses);
    size_t count = 0;
    for (size_t i = 0; i < work->tasks.count; i++) {
        const task *planned = work->tasks.items[i];
        if (is_host_input(planned->at)) {
            uses[count++] = (input_use){host_input_text(planned->at, "name"), planned->frame};
        }
    }
    qsort(uses, count, sizeof *uses, compare_uses);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || compare_uses(&uses[i - 1], &uses[i]) != 0) {
            found(user, uses[i].name, uses[i].frame);
        }
    }
    free(uses);
}

mane_status mane_graph_forecast_inputs(mane_graph *graph, const char *output, const double *frames,
                                       size_t frame_count, mane_input_fn *found, void *user,
                                       mane_error *error) {
    text why_not = {0};
    node *wanted = find_resolved_output(graph, output, &why_not).from;
    if (!wanted) {
        return refuse(graph, why_not, error);
    }
    mane_graph stand_in;
    graph_open_stand_in(&stand_in, graph);
    stand_in.only_lists_files = stand_in.lists_inputs = true;
    mane_status status = MANE_OK;
    for (size_t i = 0; i < frame_count && status == MANE_OK; i++) {
        status = check_frame(frames[i], error);
        if (status == MANE_OK && !plan_walk(&stand_in, wanted, STAGE_EVALUATE, frames[i])) {
            status = plan_error(&stand_in, error);
        }
    }
    if (status == MANE_OK) {
        tell_uses(&stand_in.work, found, user);
    }
    plan_clear(&stand_in.work);
    graph_free_work(&stand_in);
    return status;
}
