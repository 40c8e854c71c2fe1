/* The second pass: finds which tasks have to run, and runs each once its inputs are ready, so that
 * no worker ever waits on upstream nodes. A result is released as soon as its last consumer is
 * done.
 *
 * A late frame needs every earlier step of a simulation. Computing the colliders of all those
 * frames at once would fill the memory, so tasks run in waves: a step's previous frame is one wave
 * earlier, and a wave starts when the one before has ended. */
#include "eval/schedule.h"

#include "eval/invoke.h"
#include "eval/live.h"
#include "eval/plan.h"
#include "eval/postponed.h"
#include "eval/retention.h"

#include <stdlib.h>

/* Marks a task as needed by `consumer`, or by a request. Returns it, or its twin if it has one. */
static task *need(task *wanted, const task *consumer, bool earlier) {
    task *self = wanted->twin ? wanted->twin : wanted;
    int64_t wave = consumer ? consumer->wave - earlier : 0;
    bool current = !consumer || (consumer->current && !earlier);
    if (self->at != wanted->at && wanted->stage == STAGE_EVALUATE && !wanted->needed) {
        wanted->at->stats.cached++;
        wanted->needed = true;
    }
    self->needed = true;
    self->requested |= !consumer;
    self->uses++;
    self->wave = wave < self->wave ? wave : self->wave;
    self->current |= current;
    /* The next frame will want the latest state, and the static results that feed moving ones. */
    self->pinned |=
        self->stage == STAGE_STEP ? current : !self->varies && (!consumer || consumer->varies);
    return self;
}

static void need_inputs(task *self) {
    for (size_t i = 0; i < self->edge_count; i++) {
        edge *link = &self->edges[i];
        if (link->from) {
            link->from = need(link->from, self, link->earlier);
            link->to = self;
            link->next_consumer = link->from->consumers;
            link->from->consumers = link;
            self->missing++;
            if (self->graph->one_pass) {
                note_reading(link);
            }
        }
    }
}

static void count_cached(const task *self) {
    self->at->stats.cached +=
        self->stage == STAGE_EVALUATE || (self->stage == STAGE_STEP && self->current);
}

static bool is_cacheable(const task *self) {
    return self->stage != STAGE_SINK && !self->live && !self->open_call;
}

static void take_from_cache(task *self) {
    cache *results = &self->graph->engine->results;
    if (!self->result && is_cacheable(self)) {
        self->result = cache_find(results, self->key);
        mane_value_retain(self->result);
    }
    if (!self->result) {
        return;
    }
    count_cached(self);
    if (self->pinned) {
        cache_pin(results, self->key);
    }
    for (edge *link = self->consumers; link; link = link->next_consumer) {
        link->to->missing--;
    }
}

static job *run_task(job *work);
static job *put_off_task(job *work);

/* Consumers come before what they consume here, so each task's marks are final when it is met. */
static void find_pending(plan *work) {
    for (size_t i = 0; i < work->requests.count; i++) {
        request *wanted = &work->requests.items[i];
        wanted->root = wanted->served ? NULL : need(wanted->root, NULL, false);
    }
    for (size_t i = work->tasks.count; i-- > 0;) {
        task *self = work->tasks.items[i];
        table_prefetch(&self->graph->engine->results.entries,
                       work->tasks.items[i < 8 ? 0 : i - 8]->key);
        if (!self->needed || self->twin) {
            continue;
        }
        take_from_cache(self);
        if (!self->result) {
            self->work.run = may_postpone(self) ? put_off_task : run_task;
            self->on_disk = self->on_disk || (is_cacheable(self) &&
                                              disk_cache_has(self->graph->engine->disk, self->key));
            self->edge_count = self->on_disk ? 0 : self->edge_count;
            need_inputs(self);
            list_push(&work->pending, self);
        }
    }
}

/* A simulation's frame counts once: for its step, not again for turning the state into outputs. */
static void count_work(const task *self, double seconds) {
    mane_node_stats *stats = &self->at->stats;
    stats->seconds += seconds - self->lent_seconds;
    if (self->on_disk) {
        count_cached(self);
        return;
    }
    bool shows_state =
        self->stage == STAGE_EVALUATE && self->edges[EDGE_STATE].from && !self->blend;
    stats->bound += self->stage == STAGE_BIND;
    stats->computed += self->stage != STAGE_BIND && !shows_state;
    stats->live += self->live && !shows_state;
}

static void release_inputs(const task *self) {
    for (size_t i = 0; i < self->edge_count; i++) {
        task *from = self->edges[i].from;
        if (from && --from->uses == 0) {
            bool was_pending = from->open_call != NULL;
            task_drop_result(from);
            if (was_pending) {
                release_inputs(from);
            }
        }
    }
}

/* Hands `ready` to another worker unless the caller can go on with it. */
static void start(task *ready, job **own_next) {
    if (*own_next) {
        workers_submit(&ready->graph->engine->pool, &ready->work);
    } else {
        *own_next = &ready->work;
        table_prefetch(&ready->graph->engine->results.entries, ready->key);
    }
}

static job *start_consumers(const task *self) {
    job *next = NULL;
    for (edge *link = self->consumers; link; link = link->next_consumer) {
        if (--link->to->missing == 0 && link->to->wave == self->graph->work.wave) {
            start(link->to, &next);
        }
    }
    return next;
}

/* States and bindings always go to disk; other results if reading beats computing them again. */
static void store_on_disk(const task *self, double seconds) {
    const double bytes_per_second = 400e6;
    const double seconds_per_file = 1e-3;
    disk_cache *disk = self->graph->engine->disk;
    if (!disk || !is_cacheable(self) || self->on_disk ||
        (self->stage == STAGE_EVALUATE &&
         seconds < seconds_per_file + (double)value_bytes(self->result) / bytes_per_second)) {
        return;
    }
    char *warning = disk_cache_store(disk, self->key, self->result);
    if (warning) {
        graph_tell(self->graph, MANE_WARNING, warning, NULL);
        free(warning);
    }
}

/* A result must not be cached if one of its files has changed since it was hashed. */
static bool files_held_still(const task *self, char **failure) {
    const char *changed = self->on_disk ? NULL : changed_input_file(self);
    if (changed) {
        free(*failure);
        *failure = string_format("%s changed while it was in use", changed);
    }
    return !changed;
}

/* For a failed task: the reason to plan again, or PLAN_HOLDS if the failure is final. */
static plan_upset upset_by(const task *self) {
    return self->on_disk                      ? ENTRY_WAS_BAD
           : self->named_unkeyed_file         ? SEQUENCE_WANTED
           : self->deferred == DEFERRED_ASKED ? INPUT_WANTED
                                              : PLAN_HOLDS;
}

static job *run_task(job *work) {
    task *self = (task *)work;
    plan *all = &self->graph->work;
    uint64_t began = uv_hrtime();
    char *failure = NULL;
    self->chain_length = allowed_chain_length(self);
    self->done = is_live_step(self) ? call_live_step(self, &failure) : call_task(self, &failure);
    double seconds = (double)(uv_hrtime() - began) * 1e-9;
    bool fresh = self->stage == STAGE_SINK || files_held_still(self, &failure);
    if (self->done && fresh) {
        store_on_disk(self, seconds);
    }

    plan_upset upset = fresh ? upset_by(self) : FILE_CHANGED;
    job *next = NULL;
    uv_mutex_lock(&all->lock);
    if (self->done && fresh) {
        count_work(self, seconds);
        if (is_live_step(self)) {
            live_note_step(self);
        }
        if (!self->open_call) {
            release_inputs(self);
        }
        if (is_cacheable(self)) {
            retain_result(self);
        }
        /* A sink that wants more input stops nothing else, whose results would be lost half-way. */
        bool goes_on = !all->failure || all->upset == INPUT_WANTED;
        next = goes_on ? start_consumers(self) : NULL;
    } else if (!all->failure || (all->upset && !upset)) {
        /* A final failure takes priority over a reason to plan again. */
        free(all->failure);
        all->failure = failure;
        self->graph->failed_node = self->blamed ? self->blamed : self->at;
        all->upset = upset;
    } else {
        free(failure);
    }
    uv_mutex_unlock(&all->lock);
    return next;
}

static job *put_off_task(job *work) {
    task *self = (task *)work;
    uv_mutex_lock(&self->graph->work.lock);
    postpone(self);
    release_inputs(self);
    self->done = true;
    uv_mutex_unlock(&self->graph->work.lock);
    return NULL;
}

static int by_wave(const void *left, const void *right) {
    int64_t a = (*(task *const *)left)->wave;
    int64_t b = (*(task *const *)right)->wave;
    return (a > b) - (a < b);
}

static void sort_by_wave(plan *work) {
    for (size_t i = 0; i < work->pending.count; i++) {
        if (work->pending.items[i]->wave != 0) {
            qsort(work->pending.items, work->pending.count, sizeof(task *), by_wave);
            return;
        }
    }
}

/* Runs the wave that starts at pending task `next`, and returns where the following one starts. */
static size_t run_wave(mane_graph *graph, size_t next) {
    plan *work = &graph->work;
    job *first = NULL;
    uv_mutex_lock(&work->lock);
    work->wave = work->pending.items[next]->wave;
    for (; next < work->pending.count && work->pending.items[next]->wave == work->wave; next++) {
        if (work->pending.items[next]->missing == 0) {
            start(work->pending.items[next], &first);
        }
    }
    uv_mutex_unlock(&work->lock);
    workers_finish(&graph->engine->pool, first);
    return next;
}

static bool plan_requests(mane_graph *graph) {
    plan *work = &graph->work;
    for (size_t i = 0; i < work->requests.count; i++) {
        request *wanted = &work->requests.items[i];
        if (!wanted->served && !plan_request(graph, wanted)) {
            return false;
        }
    }
    find_pending(work);
    sort_by_wave(work);
    return true;
}

/* Whether a sink runs without being postponed. Its previous frame must be written first. */
static bool has_prompt_sink(const plan *work) {
    for (size_t i = 0; work->writing && i < work->pending.count; i++) {
        const task *each = work->pending.items[i];
        if (each->stage == STAGE_SINK && each->work.run == run_task) {
            return true;
        }
    }
    return false;
}

/* On a retry the postponed sinks are this plan's own, so they are not started yet. */
static bool attempt(mane_graph *graph, bool is_first) {
    plan *work = &graph->work;
    bool planned = plan_requests(graph);
    if (is_first) {
        start_postponed(graph);
    }
    if (has_prompt_sink(work)) {
        finish_postponed(graph);
    }
    for (size_t next = 0; planned && next < work->pending.count && !work->failure;) {
        next = run_wave(graph, next);
    }
    finish_postponed(graph);
    return planned && !work->failure;
}

/* Prepares a retry. Only retries for changed files need a limit: a bad entry is not read twice. */
static bool recover(mane_graph *graph, int *file_changes) {
    enum { MOST_FILE_CHANGES = 3 };
    plan *work = &graph->work;
    if (!work->upset || graph->engine->cancelled ||
        (work->upset == FILE_CHANGED && ++*file_changes > MOST_FILE_CHANGES)) {
        return false;
    }
    if (work->upset == SEQUENCE_WANTED) {
        graph_tell(graph, MANE_NOTE, work->failure, NULL);
        graph->model->nodes[graph->failed_node->info.index].reads_whole_sequences = true;
        graph_forget_memos(graph);
    } else if (work->upset != INPUT_WANTED) {
        char *warning = string_format("%s; computing afresh", work->failure);
        graph_tell(graph, MANE_WARNING, warning, NULL);
        free(warning);
    }
    for (size_t i = 0; i < work->requests.count; i++) {
        request *wanted = &work->requests.items[i];
        wanted->served = wanted->served || (wanted->stage == STAGE_SINK && wanted->root->done);
        if (!wanted->served && wanted->root->deferred == DEFERRED_ASKED) {
            wanted->deferred = DEFERRED_GIVEN;
        }
    }
    graph->failed_node = NULL;
    if (work->upset == FILE_CHANGED) {
        graph_forget_files(graph);
    }
    plan_clear(work);
    return true;
}

mane_status plan_run(mane_graph *graph, mane_error *error) {
    graph->failed_node = NULL;
    note_requested_frame(graph);
    int file_changes = 0;
    for (bool is_first = true; !attempt(graph, is_first); is_first = false) {
        if (!recover(graph, &file_changes)) {
            return plan_error(graph, error);
        }
    }
    cache_end_round(&graph->engine->results);
    return MANE_OK;
}
