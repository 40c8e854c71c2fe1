#include "eval/postponed.h"

#include "eval/invoke.h"

#include <stdlib.h>

/* It outlives the plan that made it, so it has its own edges and sources. */
typedef struct postponed {
    task sink;
    arena memory;
    char *failure;
    double seconds;
    struct postponed *next;
} postponed;

/* A sink with deferred inputs may ask for them, which needs its plan, so it cannot wait. */
bool may_postpone(const task *self) {
    bool may = self->stage == STAGE_SINK && self->graph->overlaps;
    for (size_t i = 0; may && self->declared->inputs && i < self->at->info.op->input_count; i++) {
        may = self->declared->inputs[i].deferred == 0;
    }
    return may;
}

static job *run_postponed(job *work) {
    postponed *self = (postponed *)work;
    uint64_t began = uv_hrtime();
    self->sink.done = call_task(&self->sink, &self->failure);
    self->seconds = (double)(uv_hrtime() - began) * 1e-9;
    return NULL;
}

static void *copy_into(arena *memory, const void *items, size_t count, size_t size) {
    return memcpy(arena_alloc(memory, count, size), items, count * size);
}

void postpone(const task *ready) {
    static const declaration nothing = {0};
    plan *work = &ready->graph->work;
    postponed *self = alloc_zeroed(1, sizeof *self);
    task *copy = &self->sink;
    *copy = *ready;
    copy->work.run = run_postponed;
    copy->declared = &nothing;
    copy->spans =
        copy_into(&self->memory, ready->spans, ready->at->info.op->input_count, sizeof(input_span));
    copy->edges = copy_into(&self->memory, ready->edges, ready->edge_count, sizeof(edge));
    for (edge *link = copy->edges; link < copy->edges + copy->edge_count; link++) {
        if (link->from) {
            link->from = copy_into(&self->memory, link->from, 1, sizeof(task));
            mane_value_retain(link->from->result);
        }
    }
    self->next = work->waiting;
    work->waiting = self;
}

static void free_all(postponed **list) {
    while (*list) {
        postponed *self = *list;
        *list = self->next;
        for (size_t i = 0; i < self->sink.edge_count; i++) {
            const task *from = self->sink.edges[i].from;
            mane_value_release(from ? from->result : NULL);
        }
        arena_free(&self->memory);
        free(self->failure);
        free(self);
    }
}

void drop_postponed(plan *work) {
    free_all(&work->waiting);
}

void start_postponed(mane_graph *graph) {
    plan *work = &graph->work;
    work->writing = work->waiting;
    work->waiting = NULL;
    for (postponed *each = work->writing; each; each = each->next) {
        workers_submit(&graph->engine->pool, &each->sink.work);
    }
}

void finish_postponed(mane_graph *graph) {
    plan *work = &graph->work;
    if (work->writing) {
        workers_finish(&graph->engine->pool, NULL);
    }
    for (postponed *each = work->writing; each; each = each->next) {
        each->sink.at->stats.seconds += each->seconds;
        each->sink.at->stats.computed += each->sink.done;
        if (!each->sink.done) {
            free(work->failure);
            work->failure = alloc_string(each->failure);
            work->upset = PLAN_HOLDS;
            graph->failed_node = each->sink.at;
        }
    }
    free_all(&work->writing);
}
