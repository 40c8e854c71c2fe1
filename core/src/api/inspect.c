/* What can be found out about a graph without evaluating it. */
#include "eval/invoke.h"
#include "eval/plan.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* Warns of each file that the node must have and cannot read. Returns whether it names any. */
static bool inspect_paths(mane_graph *graph, const node *at, bool *all_readable) {
    bool names_files = false;
    for (size_t i = 0; i < at->info.op->param_count; i++) {
        const mane_param *param = &at->info.op->params[i];
        if (param->kind != MANE_PATH || param->flags & MANE_PARAM_OUTPUT ||
            !at->params[i].string[0]) {
            continue;
        }
        names_files = true;
        char *path = param_path_at(&at->params[i], graph->model->scene.rest_frame);
        if (param->flags & MANE_PARAM_REQUIRED && !at->params[i].is_sequence &&
            access(path, R_OK) != 0) {
            char *warning = string_format("%s:%d: node \"%s\": cannot read %s: %s", at->file,
                                          at->line, at->info.name, path, strerror(errno));
            graph_tell(graph, MANE_WARNING, warning, NULL);
            free(warning);
            *all_readable = false;
        }
        free(path);
    }
    return names_files;
}

/* A node binds once, at the rest frame, so what only binding reads cannot be animated. */
static void inspect_keyframes(mane_graph *graph, const node *at) {
    for (size_t i = 0; i < at->info.op->param_count; i++) {
        const mane_param *param = &at->info.op->params[i];
        if (param_is_animated(&at->params[i]) && param->stages == MANE_STAGE_BIND) {
            char *warning = string_format(
                "%s:%d: node \"%s\": the %s \"%s\" animate%s nothing, since it is read only at "
                "the rest frame, %.10g; give it a plain value",
                at->file, at->line, at->info.name, at->params[i].keys ? "keys on" : "expression of",
                param->name, at->params[i].keys ? "" : "s", graph->model->scene.rest_frame);
            graph_tell(graph, MANE_WARNING, warning, NULL);
            free(warning);
        }
    }
}

/* A formula may leave its range at any frame. A long shot is checked only at its start. */
static void inspect_formula(const model *graph, const node *at, size_t index, text *refusals) {
    enum { MOST_FRAMES = 2000 };
    const mane_param *param = &at->info.op->params[index];
    char *fault = NULL;
    for (int i = 0; !fault && i < MOST_FRAMES && graph->scene.first_frame + i <= graph->last_frame;
         i++) {
        double frame = graph->scene.first_frame + i;
        double numbers[3];
        param_numbers_at(param, &at->params[index], frame, numbers);
        if ((fault = param_fault(param, numbers))) {
            text_addf(refusals, "%s%s:%d: node \"%s\": \"%s\" %s, at frame %.10g",
                      refusals->length ? "\n" : "", at->file, at->line, at->info.name, param->name,
                      fault, frame);
        }
    }
    free(fault);
}

static void inspect_formulas(const mane_graph *graph, const node *at, text *refusals) {
    for (size_t i = 0; i < at->info.op->param_count && !graph->engine->cancelled; i++) {
        if (at->params[i].formula && at->info.op->params[i].stages != MANE_STAGE_BIND) {
            inspect_formula(graph->model, at, i, refusals);
        }
    }
}

/* Lets a node warn of a file that does not cover the shot. A failure is left to the run. */
static void inspect_shot_ends(mane_graph *graph, node *at) {
    const node *blamed = graph->failed_node;
    const double ends[] = {graph->model->scene.first_frame, graph->model->last_frame};
    for (size_t i = 0; i < MANE_COUNT(ends) && !memo_of(graph, at)->declared; i++) {
        if (ends[i] != graph->model->scene.rest_frame) {
            (void)call_declare(graph, at, ends[i]);
        }
    }
    graph->failed_node = blamed;
}

mane_status mane_graph_inspect(mane_graph *graph, mane_error *error) {
    text refusals = {0};
    graph->inspects = true;
    for (size_t i = 0; i < graph->model->node_count && !graph->engine->cancelled; i++) {
        node *at = &graph->model->nodes[i];
        bool readable = true;
        bool active = at->info.usable && !at->info.bypass && !is_in_bypassed_preset(at);
        if (active) {
            inspect_keyframes(graph, at);
            inspect_formulas(graph, at, &refusals);
        }
        active &= !at->info.preset;
        bool names_files = active && inspect_paths(graph, at, &readable);
        if (active && readable && !call_declare(graph, at, graph->model->scene.rest_frame)) {
            /* A file may still be created or fixed. If the node names none, the graph itself is
             * wrong. */
            if (names_files) {
                graph_tell(graph, MANE_WARNING, graph->work.failure, NULL);
            } else {
                text_addf(&refusals, "%s%s", refusals.length ? "\n" : "", graph->work.failure);
            }
        } else if (names_files && readable) {
            inspect_shot_ends(graph, at);
        }
        plan_clear(&graph->work);
    }
    graph->inspects = false;
    mane_status status = graph->engine->cancelled ? plan_error(graph, error)
                         : refusals.length ? error_set(error, MANE_INVALID, "%s", refusals.chars)
                                           : MANE_OK;
    free(refusals.chars);
    return status;
}
