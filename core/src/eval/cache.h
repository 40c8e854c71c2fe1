/* Results by key, within a byte budget. One thread at a time. */
#ifndef MANE_EVAL_CACHE_H
#define MANE_EVAL_CACHE_H

#include "value/value.h"

/* Each entry is in one eviction queue. Passing results are the animated ones of a one-pass run.
 * Checkpoints have a queue for each spacing: every step, every second, every fourth, and so on. */
enum {
    QUEUE_PINNED,
    QUEUE_PASSING,
    QUEUE_RESULTS,
    QUEUE_CHECKPOINTS,
    QUEUE_COUNT = QUEUE_CHECKPOINTS + 16
};

typedef struct queue_link {
    struct queue_link *older, *newer;
} queue_link;

typedef struct cache {
    size_t budget, bytes, checkpoint_bytes;
    uint64_t round;
    double frame; /* the frame that a one-pass run has reached */
    table entries;
    queue_link queues[QUEUE_COUNT]; /* rings: the oldest entry is the `newer` of the head */
} cache;

void cache_init(cache *results, size_t budget);
void cache_free(cache *results);

/* The value or NULL. The caller gets no reference. */
const mane_value *cache_find(cache *results, hash128 key);

/* Unlike finding it, this does not count as a use. */
bool cache_has(const cache *results, hash128 key);

/* The queue for a simulation's state after that many steps. */
int checkpoint_queue(uint64_t steps);

void cache_add(cache *results, hash128 key, const mane_value *value, int queue, double frame);

/* Keeps an entry, whatever the budget, to the end of the next round: the next frame will use it. */
void cache_pin(cache *results, hash128 key);

/* Evicts until the budget holds, or all that is left is pinned. */
void cache_trim(cache *results);

void cache_end_round(cache *results);

/* Advances a one-pass run, and evicts the passing results last used over a frame earlier. This
 * frame reuses their buffers, which avoids the page faults of new ones. */
void cache_pass_to(cache *results, double frame);

#endif
