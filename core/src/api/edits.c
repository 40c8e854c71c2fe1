/* Lets a host's user work by hand: on a node's binding, or in a live simulation. */
#include "api/evaluate.h"
#include "eval/live.h"
#include "eval/schedule.h"
#include "util/sized.h"

#include <stdlib.h>

static node *find_editable(const mane_graph *graph, const char *name, text *why_not) {
    node *found = model_find_node(graph->model, name, why_not);
    if (!found || !check_usable(found, why_not)) {
        return NULL;
    }
    if (!found->info.op->edit || !found->info.op->bind || found->info.bypass) {
        text_addf(why_not, "node \"%s\" %s", name,
                  found->info.bypass ? "is bypassed" : "cannot be edited by hand");
        return NULL;
    }
    return found;
}

const mane_value *mane_graph_edit(mane_graph *graph, const char *name, double frame,
                                  const char *wanted, mane_error *error) {
    if (check_frame(frame, error) != MANE_OK) {
        return NULL;
    }
    text why_not = {0};
    node *at = find_editable(graph, name, &why_not);
    if (!at) {
        refuse(graph, why_not, error);
        return NULL;
    }
    hand_edit *edit = &graph->edit;
    if (!hash_equal(edit->node_name, hash_string(name))) {
        mane_graph_end_edit(graph);
    }
    graph_forget_memos(graph);
    edit->asked = at;
    edit->request = wanted;
    graph->model->asked_frame = frame;
    list_push(&graph->work.requests, (request){.at = at, .stage = STAGE_EVALUATE, .frame = frame});
    const task *done =
        plan_run(graph, error) == MANE_OK ? graph->work.requests.items[0].root : NULL;
    if (done) {
        mane_value_retain(done->result);
        mane_value_release(edit->binding);
        *edit = (hand_edit){done->result, hash_string(name), edit->own_key, .key = done->key};
    }
    edit->asked = NULL;
    plan_end_requests(&graph->work);
    graph_forget_memos(graph);
    return done ? edit->binding : NULL;
}

void mane_graph_end_edit(mane_graph *graph) {
    mane_value_release(graph->edit.binding);
    graph->edit = (hand_edit){0};
    graph_forget_memos(graph);
}

void mane_graph_thin(mane_graph *graph, double share) {
    mane_scene *scene = &graph->model->scene;
    graph->whole_density = graph->whole_density > 0 ? graph->whole_density : scene->density;
    scene->density = graph->whole_density * (share > 0 && share < 1 ? share : 1);
    graph_forget_memos(graph);
}

void mane_engine_lend(mane_engine *engine, const char *name, const void *bytes, size_t size) {
    hash128 key = hash_string(name);
    free(table_find(&engine->loans, key));
    table_remove(&engine->loans, key);
    if (bytes) {
        loan *lent = alloc_resized(NULL, 1, sizeof *lent);
        *lent = (loan){bytes, size};
        table_add(&engine->loans, key, lent);
    }
}

void mane_live_hold(mane_live *live, const mane_hand *hand) {
    live->hand = (mane_hand){0};
    if (hand) {
        copy_sized(&live->hand, sizeof live->hand, hand, hand->struct_size);
        live->hand.struct_size = sizeof live->hand;
    }
}
