#include "eval/invoke.h"

#include "eval/chain.h"
#include "eval/host.h"
#include "eval/live.h"
#include "eval/retention.h"
#include "eval/validate.h"

#include <stdlib.h>

/* What is not in the key must not reach the operator. */
static const mane_scene *scene_for(const mane_graph *graph, const node *at,
                                   const declaration *declared) {
    return reads_density(at->info.op, declared) ? &graph->model->scene : &graph->model->full_scene;
}

static void call_open(call *self, mane_graph *graph, node *at, phase when, double frame) {
    const mane_engine *engine = graph->engine;
    *self = (call){.api = {.struct_size = sizeof(mane_call),
                           .host = host_table(),
                           .scene = scene_for(graph, at, NULL),
                           .user_data = at->info.op->user_data,
                           .version = at->info.op->version,
                           .thread_count = engine->pool.count,
                           .simd = engine->simd},
                   .graph = graph,
                   .at = at,
                   .phase = when,
                   .frame = frame,
                   .outer = call_enter(self)};
    (void)uv_mutex_init(&self->lock);
}

/* A callback that saw a cancellation may have left work undone, whatever it returned. */
static bool call_succeeded(const call *self, bool returned) {
    return returned && !self->failed && !self->graph->engine->cancelled;
}

static void call_leave(call *self, bool succeeded, char **failure) {
    if (!succeeded) {
        const call *blamed = self->blamed ? self->blamed : self;
        const char *reason = self->failure ? self->failure : blamed->failure;
        free(*failure);
        *failure =
            call_describe(blamed, reason ? reason : "the operator failed without saying why");
    }
    call_enter(self->outer);
}

static bool call_close(call *self, bool succeeded, char **failure) {
    call_leave(self, succeeded, failure);
    call_release(self);
    return succeeded;
}

/* Copies a declaration out of the call's memory. */
static declaration *keep_declaration(arena *memory, const declaration *said, size_t input_count) {
    declaration *kept = memcpy(arena_new(memory, declaration, 1), said, sizeof *said);
    kept->inputs = said->inputs ? arena_new(memory, input_need, input_count) : NULL;
    for (size_t i = 0; said->inputs && i < input_count; i++) {
        input_need need = said->inputs[i];
        if (need.count) {
            need.frames = memcpy(arena_new(memory, double, need.count), need.frames,
                                 need.count * sizeof(double));
        }
        kept->inputs[i] = need;
    }
    kept->files = NULL;
    for (const file_use *use = said->files; use; use = use->next) {
        note_file_use(memory, &kept->files, use->file);
    }
    return kept;
}

/* Empty needs hash to zero, so an operator can gain a `declare` without changing its recipes.
 * Recipes of version 1 hash an empty `declare` differently from none, so there the operators that
 * have since gained one count as having none. */
static hash128 hash_needs(const mane_graph *graph, const mane_operator *op, const hasher *needs) {
    static const char had_no_declare[] = "scatter|resolve_collisions";
    bool told_apart = graph->recipe_version == 1 && !has_choice(had_no_declare, op->name);
    return needs->count || told_apart ? hasher_result(needs) : (hash128){0};
}

const declaration *call_declare(mane_graph *graph, node *at, double frame) {
    const mane_operator *op = at->info.op;
    node_memo *memo = memo_of(graph, at);
    declaration said = {.start_frame = graph->model->scene.first_frame};
    if (!op->declare && !op->step) {
        static const declaration nothing = {0};
        return memo->declared = &nothing;
    }
    hasher needs = {0};
    call self;
    call_open(&self, graph, at, IN_DECLARE, frame);
    self.declaring = &said;
    self.needs = &needs;
    const declaration *kept = NULL;
    if (call_succeeded(&self, !op->declare || op->declare(&self.api))) {
        said.needs = hash_needs(graph, op, &needs);
        if (has_early_recipes(graph) && strcmp(op->name, "moov_physics") == 0) {
            said.inputs = NULL;
        }
        arena *memory = said.for_one_frame ? &graph->work.memory : &memo->memory;
        kept = keep_declaration(memory, &said, op->input_count);
        memo->declared = said.for_one_frame ? NULL : kept;
    }
    graph->failed_node = kept ? graph->failed_node : at;
    call_close(&self, kept != NULL, &graph->work.failure);
    return kept;
}

static bool check_output_type(call *self, size_t port, const mane_value *value) {
    const char *type = self->at->outputs[port].type->descriptor.name;
    return type_fits(value->type, type) ||
           mane_fail(&self->api, "operator fault: output \"%s\" must have the type %s, not %s",
                     self->at->info.op->outputs[port].name, type, mane_value_type(value));
}

static bool check_result(call *self) {
    const mane_operator *op = self->at->info.op;
    if (self->task->stage != STAGE_EVALUATE || is_edit(self->task)) {
        return self->result ? validate_value(self, self->result)
                            : mane_fail(&self->api, "operator fault: it did not call mane_keep()");
    }
    for (size_t i = 0; i < op->output_count; i++) {
        const char *port = op->outputs[i].name;
        const mane_value *value =
            op->output_count > 1 ? mane_value_referred(self->result, port) : self->result;
        if (!value) {
            return mane_fail(&self->api, "operator fault: it did not set its output \"%s\"", port);
        }
        if (!check_output_type(self, i, value) || !validate_value(self, value)) {
            return false;
        }
    }
    return true;
}

static bool read_from_disk(call *self) {
    mane_engine *engine = self->graph->engine;
    text why_not = {0};
    mane_value *value =
        disk_cache_load(engine->disk, self->task->key, &engine->plugins, &engine->values, &why_not);
    if (!value) {
        mane_fail(&self->api, "%s", why_not.chars);
    }
    free(why_not.chars);
    self->result = value ? call_hold(self, HOLDS_VALUE, value) : NULL;
    if (value && check_result(self)) {
        return true;
    }
    if (value && !engine->cancelled) {
        disk_cache_discard(engine->disk, self->task->key);
    }
    return false;
}

/* A type that only inherits its tiling may have rules of its own that read the array. */
static bool settle_result(call *self, bool may_stay_pending) {
    const mane_value *result = self->result;
    if (!result || !result->pending ||
        (may_stay_pending && !result->type->base && is_worth_leaving_pending(self->task, result))) {
        return true;
    }
    /* The chain trusts the offsets, so they are checked before it runs. */
    return (result->type->base || validate_value(self, result)) &&
           (self->result = chain_settle(self, result));
}

static bool run_stage(call *self, bool may_stay_pending) {
    if (self->task->on_disk) {
        return read_from_disk(self);
    }
    const mane_operator *op = self->at->info.op;
    stage which = self->task->stage;
    if (which == STAGE_SINK) {
        const sink *open = memo_of(self->graph, self->at)->sink;
        touch_staged_files(open);
        return op->frame(&self->api, open->state);
    }
    if (is_edited_binding(self->task)) {
        self->result = self->graph->edit.binding;
        return true;
    }
    bool (*const callbacks[])(mane_call *) = {op->bind, op->step,
                                              is_edit(self->task) ? op->edit : op->evaluate};
    return call_succeeded(self, callbacks[which](&self->api)) &&
           settle_result(self, may_stay_pending) && check_result(self);
}

bool call_task(task *self, char **failure) {
    call brief;
    bool may_stay_pending = self->chain_length > 0;
    call *running = may_stay_pending ? alloc_resized(NULL, 1, sizeof *running) : &brief;
    self->open_call = may_stay_pending ? running : NULL;
    call_open(running, self->graph, self->at, IN_TASK, self->frame);
    running->task = self;
    running->api.scene = scene_for(self->graph, self->at, self->declared);
    bool succeeded = call_succeeded(running, true) &&
                     call_succeeded(running, run_stage(running, may_stay_pending));
    self->blamed = running->blamed ? running->blamed->at : NULL;
    call_leave(running, succeeded, failure);
    const mane_value *result = succeeded ? running->result : NULL;
    mane_value_retain(result);
    if (result && result->pending) {
        ((mane_value *)result)->sealed = true;
    } else if (may_stay_pending) {
        task_drop_result(self);
    } else {
        call_release(running);
    }
    self->result = result;
    return succeeded;
}

static bool start_afresh(task *self, const char *reason, char **failure) {
    free(*failure);
    *failure = NULL;
    self->carried = NULL;
    bool started = call_task(self, failure);
    if (started) {
        char *note = string_format("node \"%s\" starts afresh: %s", self->at->info.name, reason);
        graph_tell(self->graph, MANE_NOTE, note, NULL);
        free(note);
    }
    return started;
}

bool call_live_step(task *self, char **failure) {
    const task *exact = self->edges[EDGE_STATE].from;
    if (exact) {
        mane_value_retain(self->result = exact->result);
        return true;
    }
    const live_node *held = live_find(self->graph->live, self->at);
    if (held && !live_fits(held, self)) {
        return start_afresh(self, "a setting has changed that holds for a whole shot", failure);
    }
    /* Only the operator can tell whether its state fits new inputs, and it says so by failing. */
    self->carried = held;
    return call_task(self, failure) ||
           (held && start_afresh(self, "its state no longer fits its inputs", failure));
}

static void close_sink(node_memo *memo) {
    discard_staged_files(memo->sink);
    free(memo->sink);
    memo->sink = NULL;
}

bool call_sink_begin(mane_graph *graph, node *at, char **failure) {
    node_memo *memo = memo_of(graph, at);
    memo->sink = alloc_zeroed(1, sizeof(sink));
    call self;
    call_open(&self, graph, at, IN_SINK_ENDS, graph->run_frames[0]);
    bool begun = !at->info.op->begin || at->info.op->begin(&self.api, &memo->sink->state);
    if (!begun) {
        close_sink(memo);
    }
    return call_close(&self, call_succeeded(&self, begun), failure);
}

bool call_sink_end(mane_graph *graph, node *at, bool complete, char **failure) {
    node_memo *memo = memo_of(graph, at);
    uint64_t began = uv_hrtime();
    call self;
    call_open(&self, graph, at, IN_SINK_ENDS, graph->run_frames[graph->run_frame_count - 1]);
    bool ended = !at->info.op->end || at->info.op->end(&self.api, memo->sink->state, complete);
    close_sink(memo);
    at->stats.seconds += (double)(uv_hrtime() - began) * 1e-9;
    return call_close(&self, ended && !self.failed, failure);
}
