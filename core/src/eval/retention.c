#include "eval/retention.h"

/* A one-pass run keeps states at this spacing, for operators that read earlier frames. */
enum { ONE_PASS_CHECKPOINT_SPACING = 16 };

/* Every `bind` along a chain runs it up to there, and all of its tasks hold their scratch memory.
 */
enum { LONGEST_CHAIN = 12 };

/* Bytes. Below this a chain saves little, and an edit gains from every frame that is cached. */
enum { CHEAP_TO_CACHE = 64 << 20 };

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

void note_requested_frame(mane_graph *graph) {
    double frame = graph->work.requests.count ? graph->work.requests.items[0].frame : 0;
    graph->moves_on = graph->has_requested && frame != graph->requested_frame;
    graph->requested_frame = frame;
    graph->has_requested = true;
}

static bool takes_tiles(const edge *link) {
    const task *consumer = link->to;
    size_t index = (size_t)(link - consumer->edges);
    size_t port = consumer->at->info.op->input_count;
    while (port > 0 && consumer->spans[port - 1].first > index) {
        port--;
    }
    return port > 0 && (consumer->stage == STAGE_BIND || consumer->stage == STAGE_EVALUATE) &&
           consumer->at->info.op->inputs[port - 1].flags & MANE_PORT_TILED;
}

/* Each consumer runs the chain again, so only a node's own stages may share one. */
static bool feeds_one_chain(const task *self) {
    size_t counted[STAGE_COUNT] = {0};
    for (const edge *link = self->consumers; link; link = link->next_consumer) {
        if (link->to->at != self->consumers->to->at || !takes_tiles(link) ||
            counted[link->to->stage]++) {
            return false;
        }
    }
    return self->consumers && !self->requested;
}

/* Outside a run of one pass, an edit should find its node's input cached. It does from the second
 * request for a frame on: only frames that are passed through are left out of the cache. */
static bool cache_can_do_without(const task *self) {
    return self->live || self->graph->engine->ordeal.chains ||
           (self->graph->one_pass ? !may_be_read_again(self)
                                  : self->varies && self->graph->moves_on);
}

uint32_t allowed_chain_length(const task *self) {
    if (self->stage != STAGE_EVALUATE || self->on_disk || !feeds_one_chain(self) ||
        !cache_can_do_without(self)) {
        return 0;
    }
    uint32_t longest = 0;
    for (size_t i = 0; i < self->edge_count; i++) {
        const task *from = self->edges[i].from;
        if (from && from->open_call && from->chain_length > longest) {
            longest = from->chain_length;
        }
    }
    return longest < LONGEST_CHAIN ? longest + 1 : 0;
}

bool is_worth_leaving_pending(const task *self, const mane_value *result) {
    return self->live || self->graph->engine->ordeal.chains || self->graph->one_pass ||
           value_bytes(result) > CHEAP_TO_CACHE;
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
