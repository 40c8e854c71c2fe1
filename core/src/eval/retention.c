#include "eval/retention.h"

/* A one-pass run keeps states at this spacing, for operators that read earlier frames. */
enum { ONE_PASS_CHECKPOINT_SPACING = 16 };

/* Steps also read their inputs at the previous frame, and operators may declare any frames. */
void note_reading(const edge *link) {
    const task *source = link->from;
    if (source->stage == STAGE_EVALUATE &&
        (link->to->stage == STAGE_STEP || link->to->declared->inputs)) {
        memo_of(source->graph, source->at)->revisited_in = source->graph->work.number + 1;
    }
}

/* Whether the task is computed ahead of its frame, and has other consumers that will need it. */
static bool is_shared_ahead(const task *self) {
    const plan *work = &self->graph->work;
    if (self->frame <= self->graph->engine->results.frame) {
        return false;
    }
    bool shared = self->at->consumer_count > 1;
    for (size_t i = 0; !shared && i < work->requests.count; i++) {
        shared = work->requests.items[i].at == self->at;
    }
    return shared;
}

static bool may_be_read_again(const task *self) {
    if (self->stage == STAGE_STEP || self->pinned) {
        return true;
    }
    if (!self->fleeting) {
        /* Keep an animated result that is the same at the next frame. An unpinned static result
         * feeds only static ones, which are cached in its place. */
        return self->varies;
    }
    bool revisited = memo_of(self->graph, self->at)->revisited_in > self->graph->work.number;
    return (revisited && self->current) || is_shared_ahead(self);
}

void retain_result(const task *self) {
    cache *results = &self->graph->engine->results;
    bool one_pass = self->graph->one_pass;
    if (one_pass && !may_be_read_again(self)) {
        return;
    }
    bool passing = one_pass && self->varies;
    bool checkpoint =
        self->stage == STAGE_STEP && (!passing || self->steps % ONE_PASS_CHECKPOINT_SPACING == 0);
    int queue = checkpoint ? checkpoint_queue(self->steps)
                : passing  ? QUEUE_PASSING
                           : QUEUE_RESULTS;
    cache_add(results, self->key, self->result, queue, self->frame);
    if (self->pinned) {
        cache_pin(results, self->key);
    }
    cache_trim(results);
}
