/* What the caches hold of a frame, found by deriving its keys and running nothing. The graph
 * remembers the keys of states, so asking about every frame of a shot takes linear time. */
#include "api/evaluate.h"
#include "eval/plan.h"

#include <math.h>
#include <stdlib.h>

static bool is_cached(const task *planned) {
    mane_engine *engine = planned->graph->engine;
    return cache_has(&engine->results, planned->key) || disk_cache_has(engine->disk, planned->key);
}

static bool has_all_states(const plan *work, double frame) {
    size_t states = 0;
    for (size_t i = 0; i < work->tasks.count; i++) {
        const task *shown = work->tasks.items[i];
        bool shows_frame = shown->stage == STAGE_EVALUATE && shown->frame == frame && shown->edges;
        for (size_t own = EDGE_STATE; shows_frame && own <= EDGE_NEXT_STATE; own++) {
            const task *state = shown->edges[own].from;
            if (state && !is_cached(state)) {
                return false;
            }
            states += state != NULL;
        }
    }
    return states > 0;
}

mane_readiness mane_graph_readiness(mane_graph *graph, const char *output, double frame) {
    text why_not = {0};
    node *wanted = find_resolved_output(graph, output, &why_not).from;
    free(why_not.chars);
    if (!wanted || !(fabs(frame) <= FRAME_LIMIT)) {
        return MANE_NOT_CACHED;
    }
    graph->peeks = true;
    const task *root = plan_walk(graph, wanted, STAGE_EVALUATE, frame);
    graph->peeks = false;
    mane_readiness found = MANE_NOT_CACHED;
    if (root && is_cached(root)) {
        found = MANE_CACHED;
    } else if (root && has_all_states(&graph->work, frame)) {
        found = MANE_STATES_CACHED;
    }
    plan_clear(&graph->work);
    return found;
}
