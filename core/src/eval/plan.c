/* The first pass: a depth-first walk upstream that makes the tasks and their edges, and derives
 * each key on the way back. Planning stops at cached results whose keys it remembers, so a static
 * branch and a simulation's earlier frames cost nothing per frame. */
#include "eval/plan.h"

#include "eval/invoke.h"
#include "eval/keys.h"
#include "eval/live.h"

#include <math.h>
#include <stdlib.h>

static hash128 place_of(const node *at, stage which, double frame, bool sees_live) {
    return (hash128){(at->info.index * STAGE_COUNT + which) * 2 + sees_live, number_bits(frame)};
}

/* Most nodes have one task in a plan, so a node's first is not put in the table. */
static task *task_at(mane_graph *graph, node *at, stage which, double frame, bool sees_live) {
    plan *work = &graph->work;
    node_memo *memo = memo_of(graph, at);
    hash128 place = place_of(at, which, frame, sees_live);
    task *first = memo->plan_number == work->number ? memo->first_task : NULL;
    if (first && hash_equal(place, place_of(at, first->stage, first->frame, first->sees_live))) {
        return first;
    }
    task *found = first ? table_find(&work->by_place, place) : NULL;
    if (found) {
        return found;
    }
    task *made = arena_new(&work->memory, task, 1);
    made->graph = graph;
    made->at = at;
    made->stage = which;
    made->frame = frame + 0.0;
    made->sees_live = sees_live;
    if (first) {
        table_add(&work->by_place, place, made);
    } else {
        memo->first_task = made;
        memo->plan_number = work->number;
    }
    return made;
}

static task *state_after(const task *user, uint64_t steps) {
    double frame = memo_of(user->graph, user->at)->start_frame + (double)steps;
    task *state = task_at(user->graph, user->at, STAGE_STEP, frame, false);
    state->steps = steps;
    return state;
}

static const declaration *declare_at(mane_graph *graph, node *at, double frame) {
    node_memo *memo = memo_of(graph, at);
    return memo->declared ? memo->declared : call_declare(graph, at, frame);
}

static bool find_start_frame(mane_graph *graph, node *at) {
    node_memo *memo = memo_of(graph, at);
    if (!memo->start_known) {
        const declaration *at_rest = declare_at(graph, at, graph->model->scene.rest_frame);
        memo->start_known = at_rest != NULL;
        memo->start_frame = at_rest ? at_rest->start_frame : 0;
    }
    return memo->start_known;
}

/* The states that this frame needs: none before the start, and two for a sub-frame. */
static void add_exact_states(task *self) {
    /* With a fractional start, a whole number of steps can come out just short or long. */
    const double rounding = 1e-9;
    double elapsed = self->frame - memo_of(self->graph, self->at)->start_frame;
    if (elapsed < -rounding) {
        return;
    }
    double steps = floor(elapsed + rounding);
    self->edges[EDGE_STATE].from = state_after(self, (uint64_t)steps);
    if (self->stage == STAGE_EVALUATE && elapsed - steps > rounding) {
        self->blend = elapsed - steps;
        self->edges[EDGE_NEXT_STATE].from = state_after(self, (uint64_t)steps + 1);
    }
}

static void add_state_edges(task *self) {
    bool started = self->frame >= memo_of(self->graph, self->at)->start_frame;
    if (is_live_step(self)) {
        if (live_is_new(self->graph->live)) {
            add_exact_states(self);
        }
    } else if (self->sees_live && (started || live_find(self->graph->live, self->at))) {
        self->edges[EDGE_STATE].from =
            task_at(self->graph, self->at, STAGE_STEP, self->frame, true);
    } else if (self->stage == STAGE_EVALUATE) {
        add_exact_states(self);
    } else if (self->steps > 0) {
        self->edges[EDGE_STATE] =
            (edge){.from = state_after(self, self->steps - 1), .earlier = true};
    }
}

/* The frames at which a task sees an input. `own` is room for those that are not declared. */
static input_need frames_wanted(const task *self, size_t port, double own[2]) {
    bool read = read_in(self->at->info.op->inputs[port].stages, stage_bit(self->stage));
    const input_need *declared = self->declared->inputs;
    if (self->stage >= STAGE_EVALUATE && declared && declared[port].declared &&
        (read || !has_early_recipes(self->graph))) {
        input_need need = declared[port];
        need.count -= self->deferred == DEFERRED_GIVEN ? 0 : need.deferred;
        return need;
    }
    if (!read) {
        return (input_need){0};
    }
    own[0] = self->frame;
    own[1] = self->steps > 0 ? self->frame - 1 : self->frame;
    return (input_need){.count = self->stage == STAGE_STEP ? 2 : 1, .frames = own};
}

static void add_input_edges(task *self, size_t port) {
    double own[2];
    input_need wanted = frames_wanted(self, port, own);
    const node_input *input = &self->at->inputs[port];
    edge *next = &self->edges[self->spans[port].first];
    for (size_t link = 0; link < input->count; link++) {
        output_ref source = input->links[link].resolved;
        for (size_t sample = 0; sample < wanted.count; sample++) {
            double frame = wanted.frames[sample];
            bool sees_live = self->sees_live && frame == self->frame;
            *next++ =
                (edge){.from = task_at(self->graph, source.from, STAGE_EVALUATE, frame, sees_live),
                       .output = source.port,
                       .earlier = self->stage == STAGE_STEP && frame < self->frame};
        }
    }
}

static bool add_edges(task *self) {
    mane_graph *graph = self->graph;
    const mane_operator *op = self->at->info.op;
    memo_prepare(graph, self->at);
    self->declared = declare_at(graph, self->at, self->frame);
    if (!self->declared || (simulates(op, self->declared) && !find_start_frame(graph, self->at))) {
        return false;
    }
    self->spans = arena_new(&graph->work.memory, input_span, op->input_count);
    self->edge_count = OWN_EDGE_COUNT;
    for (size_t port = 0; port < op->input_count; port++) {
        double own[2];
        self->spans[port] = (input_span){self->edge_count, frames_wanted(self, port, own).count};
        self->edge_count += self->spans[port].samples * self->at->inputs[port].count;
    }
    self->edges = arena_new(&graph->work.memory, edge, self->edge_count);
    if (op->bind && self->stage != STAGE_BIND) {
        self->edges[EDGE_BINDING].from =
            task_at(graph, self->at, STAGE_BIND, graph->model->scene.rest_frame, false);
    }
    if (simulates(op, self->declared)) {
        add_state_edges(self);
    }
    for (size_t port = 0; port < op->input_count; port++) {
        add_input_edges(self, port);
    }
    return true;
}

static void finish(task *self) {
    plan *work = &self->graph->work;
    self->keyed = true;
    self->twin = self->stage == STAGE_SINK ? NULL : table_add(&work->by_key, self->key, self);
    list_push(&work->tasks, self);
}

/* The next task that this one's key waits for, or NULL. */
static task *next_unkeyed(task *self) {
    for (; self->edges_keyed < self->edge_count; self->edges_keyed++) {
        task *from = self->edges[self->edges_keyed].from;
        if (from && !from->keyed) {
            return from;
        }
    }
    return NULL;
}

static bool recall(task *self) {
    mane_engine *engine = self->graph->engine;
    if (!task_recall_key(self)) {
        return false;
    }
    if (self->graph->recipe_version || self->graph->peeks) {
        return true;
    }
    self->result = cache_find(&engine->results, self->key);
    mane_value_retain(self->result);
    self->on_disk = !self->result && disk_cache_has(engine->disk, self->key);
    return self->result || self->on_disk;
}

/* Takes one step of the walk. */
static bool advance(plan *work) {
    task *top = work->path.items[work->path.count - 1];
    if (!top->edges && !recall(top) && !add_edges(top)) {
        return false;
    }
    task *upstream = next_unkeyed(top);
    if (upstream) {
        list_push(&work->path, upstream);
        return true;
    }
    if (top->stage == STAGE_SINK) {
        top->varies = true;
    } else if (top->edges) {
        task_derive_key(top);
    }
    finish(top);
    work->path.count--;
    return true;
}

static task *walk_from(mane_graph *graph, task *root) {
    plan *work = &graph->work;
    if (!root->keyed) {
        list_push(&work->path, root);
    }
    while (work->path.count) {
        if (work->failure || graph->engine->cancelled || !advance(work)) {
            return NULL;
        }
    }
    return work->failure ? NULL : root;
}

task *plan_walk(mane_graph *graph, node *at, stage which, double frame) {
    return walk_from(graph, task_at(graph, at, which, frame, false));
}

bool plan_request(mane_graph *graph, request *wanted) {
    task *root = task_at(graph, wanted->at, wanted->stage, wanted->frame, graph->live != NULL);
    root->deferred = wanted->deferred;
    return (wanted->root = walk_from(graph, root)) != NULL;
}

mane_status plan_error(const mane_graph *graph, mane_error *error) {
    const char *failure = graph->work.failure;
    return graph->engine->cancelled || !failure ? error_set(error, MANE_CANCELLED, "interrupted")
                                                : error_set(error, MANE_FAILED, "%s", failure);
}
