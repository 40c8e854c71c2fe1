#include "eval/shot_service.h"

#include "eval/call.h"

#include <math.h>
#include <stdlib.h>

static double last_frame(mane_call *api) {
    return call_of(api)->graph->model->last_frame;
}

static bool is_keyed(mane_call *api, const char *name) {
    const node *at = call_of(api)->at;
    int index = find_param(at->info.op->params, at->info.op->param_count, name);
    return index >= 0 && param_is_animated(&at->params[index]);
}

static double number_at(mane_call *api, const char *name, double frame) {
    const node *at = call_of(api)->at;
    int index = find_param(at->info.op->params, at->info.op->param_count, name);
    double numbers[3] = {0};
    if (index >= 0) {
        param_numbers_at(&at->info.op->params[index], &at->params[index], frame, numbers);
    }
    return isfinite(numbers[0]) ? numbers[0] : 0;
}

static double asked_frame(mane_call *api) {
    const mane_graph *graph = call_of(api)->graph;
    return graph->run_frames && graph->run_frame_count > 0 ? graph->run_frames[0]
                                                           : graph->model->asked_frame;
}

static bool has_numbered_input(const node *at) {
    for (size_t i = 0; i < at->info.op->param_count; i++) {
        if (at->params[i].is_sequence && !at->params[i].is_output) {
            return true;
        }
    }
    return false;
}

static bool reads_numbered_files(mane_call *api) {
    const model *graph = call_of(api)->graph->model;
    const node **found = alloc_zeroed(graph->node_count, sizeof(const node *));
    bool *is_found = alloc_zeroed(graph->node_count, sizeof *is_found);
    size_t count = 0;
    bool numbered = false;
    found[count++] = call_of(api)->at;
    for (size_t next = 0; next < count && !numbered; next++) {
        const node *at = found[next];
        numbered = has_numbered_input(at);
        for (size_t port = 0; port < at->info.op->input_count; port++) {
            for (size_t i = 0; i < at->inputs[port].count; i++) {
                const node *from = at->inputs[port].links[i].resolved.from;
                if (from && !is_found[from - graph->nodes]) {
                    is_found[from - graph->nodes] = true;
                    found[count++] = from;
                }
            }
        }
    }
    free(found);
    free(is_found);
    return numbered;
}

const mane_shot_service shot_service = {last_frame, is_keyed, number_at, asked_frame,
                                        reads_numbered_files};
