/* Runs: sinks or named nodes, over many frames. */
#include "api/run.h"

#include "api/run_files.h"
#include "eval/invoke.h"
#include "eval/postponed.h"
#include "eval/schedule.h"
#include "util/sized.h"

#include <stdlib.h>

static mane_status add_target(run *self, node *target, mane_error *error) {
    text why_not = {0};
    if (!check_usable(target, &why_not)) {
        return refuse(self->graph, why_not, error);
    }
    list_push(&self->targets, target);
    return MANE_OK;
}

static mane_status add_named_target(run *self, const char *name, mane_error *error) {
    node *target = model_find_node(self->graph->model, name, NULL);
    if (!target || !target->info.op || !is_sink(target->info.op)) {
        text why_not = {0};
        target = find_resolved_output(self->graph, name, &why_not).from;
        if (!target) {
            return refuse(self->graph, why_not, error);
        }
    }
    bool skipped = target->info.bypass;
    for (size_t i = 0; i < self->targets.count; i++) {
        skipped |= self->targets.items[i] == target;
    }
    return skipped ? MANE_OK : add_target(self, target, error);
}

static mane_status choose_targets(run *self, mane_error *error) {
    const model *graph = self->graph->model;
    mane_status status = MANE_OK;
    for (size_t i = 0; i < self->options.node_count && status == MANE_OK; i++) {
        status = add_named_target(self, self->options.nodes[i], error);
    }
    for (size_t i = 0; self->options.node_count == 0 && i < graph->node_count && status == MANE_OK;
         i++) {
        node *at = &graph->nodes[i];
        if (at->info.op && is_sink(at->info.op) && !at->info.bypass) {
            status = add_target(self, at, error);
        }
    }
    return status;
}

static int by_number(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

static void sort_distinct_frames(run *self) {
    double *frames = self->frames.items;
    if (self->frames.count < 2) {
        return;
    }
    qsort(frames, self->frames.count, sizeof *frames, by_number);
    size_t distinct = 1;
    for (size_t i = 1; i < self->frames.count; i++) {
        if (frames[i] != frames[distinct - 1]) {
            frames[distinct++] = frames[i];
        }
    }
    self->frames.count = distinct;
}

static mane_status choose_frames(run *self, mane_error *error) {
    const model *graph = self->graph->model;
    bool given = self->options.frame_count > 0;
    size_t count = given ? self->options.frame_count
                         : (size_t)(graph->last_frame - graph->scene.first_frame + 1e-9) + 1;
    for (size_t i = 0; i < count; i++) {
        double frame = given ? self->options.frames[i] : graph->scene.first_frame + (double)i;
        if (check_frame(frame, error) != MANE_OK) {
            return MANE_INVALID;
        }
        list_push(&self->frames, frame);
    }
    for (size_t i = 0; i < self->targets.count; i++) {
        if (is_sink(self->targets.items[i]->info.op)) {
            sort_distinct_frames(self);
            break;
        }
    }
    return MANE_OK;
}

/* Frees `failure`. */
static mane_status sink_failed(const run *self, const node *at, char *failure, mane_error *error) {
    self->graph->failed_node = at;
    mane_status status = self->graph->engine->cancelled
                             ? error_set(error, MANE_CANCELLED, "interrupted")
                             : error_set(error, MANE_FAILED, "%s", failure);
    free(failure);
    return status;
}

static mane_status begin_sinks(const run *self, mane_error *error) {
    for (size_t i = 0; i < self->targets.count; i++) {
        node *target = self->targets.items[i];
        char *failure = NULL;
        if (is_sink(target->info.op) && !call_sink_begin(self->graph, target, &failure)) {
            return sink_failed(self, target, failure, error);
        }
    }
    return MANE_OK;
}

static mane_status end_sinks(const run *self, mane_status status, mane_error *error) {
    for (size_t i = 0; i < self->targets.count; i++) {
        node *target = self->targets.items[i];
        char *failure = NULL;
        if (!memo_of(self->graph, target)->sink ||
            call_sink_end(self->graph, target, status == MANE_OK, &failure)) {
            continue;
        }
        if (status == MANE_OK) {
            status = sink_failed(self, target, failure, error);
        } else {
            free(failure);
        }
    }
    return status;
}

/* The index past the last frame computes nothing, and flushes the postponed sinks. */
static mane_status run_frame(run *self, size_t index, mane_error *error) {
    mane_graph *graph = self->graph;
    if (index < self->frames.count) {
        double frame = self->frames.items[index];
        graph->frame_step =
            index + 1 < self->frames.count ? self->frames.items[index + 1] - frame : 1;
        cache_pass_to(&graph->engine->results, frame);
        if (self->take_frame) {
            return self->take_frame(self, frame, error);
        }
        for (size_t i = 0; i < self->targets.count; i++) {
            node *target = self->targets.items[i];
            list_push(&graph->work.requests,
                      (request){.at = target, .stage = final_stage(target), .frame = frame});
        }
    }
    mane_status status = plan_run(graph, error);
    plan_end_requests(&graph->work);
    return status;
}

static void tell_progress(const run *self, size_t done) {
    if (self->options.on_progress) {
        self->options.on_progress(self->options.user, done, self->frames.count);
    }
}

mane_status run_frames(run *self, mane_error *error) {
    mane_graph *graph = self->graph;
    graph->run_frames = self->frames.items;
    graph->run_frame_count = self->frames.count;
    graph->run_files = &self->files;
    claims_tidy_folders(&self->files);
    graph->checks_failed = false;
    graph->one_pass = self->options.one_pass;
    graph->overlaps = graph->engine->pool.count > 1;
    mane_status status = begin_sinks(self, error);
    size_t told = 0;
    if (status == MANE_OK) {
        tell_progress(self, 0);
    }
    for (size_t next = 0; status == MANE_OK && told < self->frames.count; next++) {
        status = run_frame(self, next, error);
        size_t done = graph->work.waiting ? next : next + (next < self->frames.count);
        while (status == MANE_OK && told < done) {
            tell_progress(self, ++told);
        }
    }
    drop_postponed(&graph->work);
    graph->overlaps = false;
    status = end_sinks(self, status, error);
    graph->one_pass = false;
    graph->run_files = NULL;
    graph->run_frames = NULL;
    graph->run_frame_count = 0;
    if (status == MANE_OK && graph->checks_failed) {
        return error_set(error, MANE_CHECKS_FAILED, "%s: the shot failed its checks",
                         graph->source.path);
    }
    return status;
}

static void run_init(run *self, mane_graph *graph, const mane_run_options *options) {
    *self = (run){.graph = graph};
    if (options) {
        copy_sized(&self->options, sizeof self->options, options, options->struct_size);
    }
}

static mane_status open_quietly(run *self, mane_graph *graph, const mane_run_options *options,
                                mane_error *error) {
    run_init(self, graph, options);
    mane_status status = choose_targets(self, error);
    return status == MANE_OK ? choose_frames(self, error) : status;
}

mane_status run_open(run *self, mane_graph *graph, const mane_run_options *options,
                     mane_error *error) {
    mane_status status = open_quietly(self, graph, options, error);
    if (status == MANE_OK && self->targets.count == 0) {
        graph_tell(self->graph, MANE_WARNING,
                   "nothing to do: add a sink that is not bypassed, or name the nodes to evaluate",
                   NULL);
    }
    return status;
}

mane_status run_open_frames(run *self, mane_graph *graph, node *target,
                            const mane_run_options *options, mane_error *error) {
    run_init(self, graph, options);
    list_push(&self->targets, target);
    mane_status status = choose_frames(self, error);
    sort_distinct_frames(self);
    return status;
}

void run_close(run *self) {
    claims_free(&self->files);
    free(self->targets.items);
    free(self->frames.items);
}

mane_status mane_graph_run(mane_graph *graph, const mane_run_options *options, mane_error *error) {
    run self;
    mane_status status = run_open(&self, graph, options, error);
    status = status == MANE_OK ? claim_run_files(&self, NULL, 0, error) : status;
    if (status == MANE_OK && self.targets.count > 0) {
        status = run_frames(&self, error);
    }
    run_close(&self);
    return status;
}

mane_status mane_graph_check_outputs(mane_graph *graph, const mane_run_options *options,
                                     const char *const *own_paths, size_t own_path_count,
                                     mane_error *error) {
    run self;
    mane_status status = open_quietly(&self, graph, options, error);
    status = status == MANE_OK ? claim_run_files(&self, own_paths, own_path_count, error) : status;
    run_close(&self);
    return status;
}
