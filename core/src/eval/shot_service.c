#include "eval/shot_service.h"

#include "eval/call.h"

static double last_frame(mane_call *api) {
    return call_of(api)->graph->model->last_frame;
}

static bool is_keyed(mane_call *api, const char *name) {
    const node *at = call_of(api)->at;
    int index = find_param(at->info.op->params, at->info.op->param_count, name);
    return index >= 0 && at->params[index].keys;
}

const mane_shot_service shot_service = {last_frame, is_keyed};
