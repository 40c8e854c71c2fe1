/* The engine and its graphs, as the rest of the library sees them. */
#ifndef MANE_ENGINE_H
#define MANE_ENGINE_H

#include "eval/cache.h"
#include "eval/task.h"
#include "graph/model.h"

struct mane_engine {
    registry plugins;
    value_store values;
    cache results;
    workers pool;
    mane_simd simd;
    atomic_bool cancelled;
    uv_mutex_t message_lock;
    void (*on_message)(void *user, mane_level level, const char *message);
    void *user;
};

struct mane_graph {
    mane_engine *engine;
    model_source source;
    model *model;
    node_memo *memos; /* one for each node */
    table file_hashes;
    table messages_shown;
    plan work; /* kept between frames for its memory */

    /* Of the run under way. */
    const double *run_frames;
    size_t run_frame_count;
    atomic_bool checks_failed;
};

static inline node_memo *memo_of(const mane_graph *graph, const node *at) {
    return &graph->memos[at->index];
}

/* Passes a message to the host, unless the graph has already shown it. `identity` is what makes
 * two messages the same; NULL: always show it. */
void graph_tell(mane_graph *graph, mane_level level, const char *message, const hash128 *identity);

#endif
