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
            char *warning =
                string_format("%s:%d: node \"%s\": cannot read %s: %s", graph->source.path,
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
        if (at->params[i].keys && param->stages == MANE_STAGE_BIND) {
            char *warning = string_format(
                "%s:%d: node \"%s\": the keys on \"%s\" animate nothing, since it is read only at "
                "the rest frame, %.10g; give it a plain value",
                graph->source.path, at->line, at->info.name, param->name,
                graph->model->scene.rest_frame);
            graph_tell(graph, MANE_WARNING, warning, NULL);
            free(warning);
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
    for (size_t i = 0; i < graph->model->node_count && !graph->engine->cancelled; i++) {
        node *at = &graph->model->nodes[i];
        bool readable = true;
        bool active = at->info.usable && !at->info.bypass;
        if (active) {
            inspect_keyframes(graph, at);
        }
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
    mane_status status = graph->engine->cancelled ? plan_error(graph, error)
                         : refusals.length ? error_set(error, MANE_INVALID, "%s", refusals.chars)
                                           : MANE_OK;
    free(refusals.chars);
    return status;
}
