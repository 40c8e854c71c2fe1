/* What a page is told of the graph's nodes: their types and problems, and the work that they did.
 */
#include "alloc.h"
#include "describe.h"
#include "serve/evaluator.h"
#include "session.h"

#include <stdlib.h>

cJSON *describe_catalog(const mane_engine *engine) {
    cJSON *catalog = cJSON_CreateObject();
    cJSON_AddItemToObject(catalog, "operators", describe_operators(engine));
    cJSON *bases = cJSON_AddObjectToObject(catalog, "types");
    const char *type = NULL;
    for (size_t i = 0; (type = mane_engine_type(engine, i)); i++) {
        const char *base = mane_engine_base_type(engine, type);
        if (base) {
            cJSON_AddStringToObject(bases, type, base);
        }
    }
    return catalog;
}

static cJSON *describe_scene(const mane_graph *graph) {
    const mane_scene *scene = mane_graph_scene(graph);
    const double frames[] = {scene->first_frame, mane_graph_last_frame(graph)};
    cJSON *object = cJSON_CreateObject();
    cJSON_AddNumberToObject(object, "fps", scene->fps);
    cJSON_AddItemToObject(object, "frames", cJSON_CreateDoubleArray(frames, 2));
    cJSON_AddStringToObject(object, "units", scene->units);
    cJSON_AddStringToObject(object, "up", scene->up == MANE_AXIS_Z ? "z" : "y");
    return object;
}

static cJSON *describe_problem(const mane_problem_info *problem) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToObject(object, "node",
                          problem->node ? cJSON_CreateString(problem->node) : cJSON_CreateNull());
    cJSON_AddNumberToObject(object, "line", problem->line);
    cJSON_AddStringToObject(object, "message", problem->message);
    return object;
}

static cJSON *describe_node(const mane_node_info *node) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddBoolToObject(object, "usable", node->usable);
    if (node->preset) {
        cJSON_AddItemToObject(object, "preset", describe_operator(node->op));
        cJSON_AddStringToObject(object, "file", node->preset);
    }
    if (node->instance) {
        cJSON_AddStringToObject(object, "instance", node->instance->name);
    }
    cJSON *outputs = cJSON_AddObjectToObject(object, "outputs");
    for (size_t i = 0; node->op && i < node->op->output_count; i++) {
        const char *type = mane_node_output_type(node, i);
        if (type) {
            cJSON_AddStringToObject(outputs, mane_operator_output(node->op, i)->name, type);
        }
    }
    return object;
}

cJSON *describe_graph_state(const mane_graph *graph, double revision) {
    cJSON *message = new_message("graph", NULL);
    cJSON_AddNumberToObject(message, "revision", revision);
    cJSON_AddItemToObject(message, "scene", describe_scene(graph));
    cJSON *problems = cJSON_AddArrayToObject(message, "problems");
    const mane_problem_info *problem = NULL;
    for (size_t i = 0; (problem = mane_graph_problem(graph, i)); i++) {
        cJSON_AddItemToArray(problems, describe_problem(problem));
    }
    cJSON *nodes = cJSON_AddObjectToObject(message, "nodes");
    const mane_node_info *node = NULL;
    for (size_t i = 0; (node = mane_graph_node(graph, i)); i++) {
        cJSON_AddItemToObject(nodes, node->name, describe_node(node));
    }
    return message;
}

mane_node_stats *copy_stats(const mane_graph *graph) {
    size_t count = count_nodes(graph);
    mane_node_stats *copies = alloc_resized(NULL, count, sizeof *copies);
    for (size_t i = 0; i < count; i++) {
        copies[i] = *mane_graph_node(graph, i)->stats;
    }
    return copies;
}

static const char *state_of(const mane_node_stats *done) {
    return done->live ? "live" : done->computed ? "computed" : done->cached ? "cached" : "idle";
}

/* Nodes keep their order, so the match is nearly always the first remaining entry. */
static double take_seconds(cJSON *seconds, const char *name) {
    cJSON *item = cJSON_DetachItemFromObjectCaseSensitive(seconds, name);
    double taken = item ? item->valuedouble : 0;
    cJSON_Delete(item);
    return taken;
}

/* What each node has done since `before`. An instance has done what those inside it have. */
static mane_node_stats *work_since(const mane_graph *graph, const mane_node_stats *before) {
    mane_node_stats *done = copy_stats(graph);
    const mane_node_info *node = NULL;
    for (size_t i = 0; (node = mane_graph_node(graph, i)); i++) {
        done[i].computed -= before[i].computed;
        done[i].cached -= before[i].cached;
        done[i].live -= before[i].live;
        done[i].seconds =
            done[i].computed ? (done[i].seconds - before[i].seconds) / (double)done[i].computed : 0;
        for (const mane_node_info *outer = node->instance; outer; outer = outer->instance) {
            done[outer->index].computed += done[i].computed;
            done[outer->index].cached += done[i].cached;
            done[outer->index].live += done[i].live;
            done[outer->index].seconds += done[i].seconds;
        }
    }
    return done;
}

cJSON *describe_work(const session *work, const mane_node_stats *before, cJSON *seconds) {
    const mane_node_info *failed =
        work->error.status == MANE_FAILED ? mane_graph_failed_node(work->graph) : NULL;
    mane_node_stats *done = work_since(work->graph, before);
    cJSON *nodes = cJSON_CreateObject();
    const mane_node_info *node = NULL;
    for (size_t i = 0; (node = mane_graph_node(work->graph, i)); i++) {
        double latest = take_seconds(seconds, node->name);
        latest = done[i].computed ? done[i].seconds : latest;
        cJSON_AddNumberToObject(seconds, node->name, latest);
        cJSON *entry = cJSON_AddObjectToObject(nodes, node->name);
        cJSON_AddNumberToObject(entry, "seconds", latest);
        cJSON_AddStringToObject(entry, "state", state_of(&done[i]));
        if (failed && (node == failed || node == outermost(failed))) {
            cJSON_AddStringToObject(entry, "error", work->error.message);
        }
    }
    free(done);
    /* The entries that remain at the front belong to deleted nodes. */
    for (int gone = cJSON_GetArraySize(seconds) - cJSON_GetArraySize(nodes); gone > 0; gone--) {
        cJSON_DeleteItemFromArray(seconds, 0);
    }
    return nodes;
}
