#include "api/evaluate.h"

#include "eval/live.h"
#include "eval/schedule.h"

#include <math.h>
#include <stdlib.h>

mane_status check_frame(double frame, mane_error *error) {
    return fabs(frame) <= FRAME_LIMIT
               ? MANE_OK
               : error_set(error, MANE_INVALID, "frame %g is beyond the limit of %.0f", frame,
                           FRAME_LIMIT);
}

mane_status refuse(const mane_graph *graph, text why_not, mane_error *error) {
    error_set(error, MANE_INVALID, "%s: %s", graph->source.path, why_not.chars);
    free(why_not.chars);
    return MANE_INVALID;
}

output_ref find_resolved_output(const mane_graph *graph, const char *name, text *why_not) {
    output_ref written = model_find_output(graph->model, name, why_not);
    return written.from && check_usable(responsible_for(written), why_not)
               ? resolve_output(written, why_not)
               : (output_ref){0};
}

mane_status evaluate_outputs(mane_graph *graph, double frame, const char *const *outputs,
                             size_t count, const mane_value **values, mane_error *error) {
    plan *work = &graph->work;
    mane_status status = check_frame(frame, error);
    graph->model->asked_frame = frame;
    for (size_t i = 0; i < count && status == MANE_OK; i++) {
        text why_not = {0};
        output_ref wanted = find_resolved_output(graph, outputs[i], &why_not);
        status = wanted.from ? MANE_OK : refuse(graph, why_not, error);
        list_push(&work->requests, (request){.at = wanted.from,
                                             .port = wanted.port,
                                             .stage = STAGE_EVALUATE,
                                             .frame = frame});
    }
    status = status == MANE_OK ? plan_run(graph, error) : status;
    for (size_t i = 0; i < count; i++) {
        values[i] = status == MANE_OK
                        ? task_output(work->requests.items[i].root, work->requests.items[i].port)
                        : NULL;
        mane_value_retain(values[i]);
    }
    plan_end_requests(work);
    return status;
}

const mane_value *mane_graph_evaluate(mane_graph *graph, const char *output, double frame,
                                      mane_error *error) {
    const mane_value *value = NULL;
    evaluate_outputs(graph, frame, &output, 1, &value, error);
    return value;
}

mane_status mane_live_step(mane_live *live, mane_graph *graph, double frame,
                           const char *const *outputs, size_t count, const mane_value **values,
                           mane_error *error) {
    if (live->engine != graph->engine) {
        memset(values, 0, count * sizeof(const mane_value *));
        return error_set(error, MANE_INVALID, "the live states belong to another engine");
    }
    graph->live = live;
    mane_status status = evaluate_outputs(graph, frame, outputs, count, values, error);
    graph->live = NULL;
    live_settle(live, status == MANE_OK);
    return status;
}
