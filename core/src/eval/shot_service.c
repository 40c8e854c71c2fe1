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
    size_t count = 0;
    const node **found = list_upstream(call_of(api)->graph->model, call_of(api)->at, &count);
    bool numbered = false;
    for (size_t i = 0; i < count && !numbered; i++) {
        numbered = has_numbered_input(found[i]);
    }
    free(found);
    return numbered;
}

const mane_shot_service shot_service = {last_frame, is_keyed, number_at, asked_frame,
                                        reads_numbered_files};
