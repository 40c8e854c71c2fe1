#include "eval/context.h"

#include <stdlib.h>

void graph_forget_memos(mane_graph *graph) {
    for (size_t i = 0; graph->model && i < graph->model->node_count; i++) {
        memo_free(&graph->memos[i]);
    }
}

void graph_open_stand_in(mane_graph *stand_in, const mane_graph *graph) {
    *stand_in = (mane_graph){.engine = graph->engine,
                             .source = graph->source,
                             .model = graph->model,
                             .provided = graph->provided,
                             .memos = alloc_zeroed(graph->model->node_count, sizeof(node_memo)),
                             .recipe_version = RECIPE_VERSION,
                             .usual_density = graph->model->scene.density};
    plan_init(&stand_in->work);
}

void graph_free_work(mane_graph *graph) {
    graph_forget_memos(graph);
    mane_value_release(graph->edit.binding);
    input_files_free(&graph->files);
    table_free(&graph->messages_shown);
    plan_free(&graph->work);
    free(graph->memos);
}

void graph_forget_files(mane_graph *graph) {
    graph_forget_memos(graph);
    input_files_forget(&graph->files, false);
    table_free(&graph->messages_shown);
}

void graph_tell(mane_graph *graph, mane_level level, const char *message, const hash128 *identity) {
    mane_engine *engine = graph->engine;
    uv_mutex_lock(&engine->message_lock);
    bool shown = identity && table_add(&graph->messages_shown, *identity, graph);
    if (!shown && engine->on_message && !graph->recipe_version) {
        engine->on_message(engine->user, level, message);
    }
    uv_mutex_unlock(&engine->message_lock);
}
