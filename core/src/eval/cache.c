/* Values share arrays, so each array and value counts its holders within the cache, and its bytes
 * are charged while that count is not zero.
 *
 * The least recently used results are evicted first. A simulation's states cannot be remade without
 * stepping, so they may keep half of the budget, and are thinned evenly over the shot: odd steps
 * are evicted first, then every second of the rest. */
#include "eval/cache.h"

#include <math.h>
#include <stdlib.h>

typedef struct entry {
    queue_link link;
    hash128 key;
    mane_value *value;
    size_t added_bytes; /* the bytes that caching it added */
    int home_queue;
    double used_at;        /* the cache's frame, or its own if it was computed ahead */
    uint64_t pinned_round; /* 0 when it is not pinned */
} entry;

static void dequeue(entry *item) {
    item->link.older->newer = item->link.newer;
    item->link.newer->older = item->link.older;
}

static void enqueue(cache *results, entry *item) {
    queue_link *head = &results->queues[item->pinned_round ? QUEUE_PINNED : item->home_queue];
    item->link = (queue_link){.older = head->older, .newer = head};
    head->older->newer = &item->link;
    head->older = &item->link;
    item->used_at = fmax(item->used_at, results->frame);
}

static void requeue(cache *results, entry *item) {
    dequeue(item);
    enqueue(results, item);
}

static entry *oldest_in(cache *results, int queue) {
    queue_link *head = &results->queues[queue];
    return head->newer == head ? NULL : (entry *)head->newer;
}

/* True when the count leaves or reaches zero. */
static bool count_holder(uint32_t *holders, bool adding) {
    return adding ? (*holders)++ == 0 : --*holders == 0;
}

/* Returns the bytes that thereby enter or leave the cache. */
static size_t count_value(mane_value *value, bool adding) {
    if (!count_holder(&value->cached_holders, adding)) {
        return 0;
    }
    size_t bytes = sizeof *value + value->attributes.capacity * sizeof(mane_attribute) +
                   value->references.capacity * sizeof(reference);
    for (size_t i = 0; i < value->attributes.count; i++) {
        array *held = array_of(value->attributes.items[i].array);
        bytes += count_holder(&held->cached_holders, adding) ? held->bytes : 0;
    }
    for (size_t i = 0; i < value->references.count; i++) {
        bytes += count_value(value->references.items[i].target, adding);
    }
    return bytes;
}

/* The table is between a quarter and half full. */
#define ENTRY_BYTES (sizeof(entry) + 4 * sizeof(table_slot))

static void evict(cache *results, entry *item) {
    dequeue(item);
    table_remove(&results->entries, item->key);
    results->bytes -= ENTRY_BYTES + count_value(item->value, false);
    results->checkpoint_bytes -= item->home_queue >= QUEUE_CHECKPOINTS ? item->added_bytes : 0;
    mane_value_release(item->value);
    free(item);
}

void cache_init(cache *results, size_t budget) {
    *results = (cache){.budget = budget, .round = 1};
    for (int queue = 0; queue < QUEUE_COUNT; queue++) {
        results->queues[queue] = (queue_link){&results->queues[queue], &results->queues[queue]};
    }
}

void cache_free(cache *results) {
    for (size_t i = 0; i < results->entries.capacity; i++) {
        entry *item = results->entries.slots[i].item;
        if (item) {
            mane_value_release(item->value);
            free(item);
        }
    }
    table_free(&results->entries);
}

const mane_value *cache_find(cache *results, hash128 key) {
    entry *item = table_find(&results->entries, key);
    if (!item) {
        return NULL;
    }
    if (!item->pinned_round) {
        requeue(results, item);
    }
    return item->value;
}

bool cache_has(const cache *results, hash128 key) {
    return table_find(&results->entries, key) != NULL;
}

int checkpoint_queue(uint64_t steps) {
    const uint64_t widest_spacing = 1u << (QUEUE_COUNT - QUEUE_CHECKPOINTS - 1);
    return QUEUE_CHECKPOINTS + __builtin_ctzll(steps | widest_spacing);
}

void cache_add(cache *results, hash128 key, const mane_value *value, int queue, double frame) {
    entry *item = alloc_resized(NULL, 1, sizeof *item);
    *item =
        (entry){.key = key, .value = (mane_value *)value, .home_queue = queue, .used_at = frame};
    if (table_add(&results->entries, key, item)) {
        free(item);
        return;
    }
    mane_value_retain(value);
    item->added_bytes = ENTRY_BYTES + count_value(item->value, true);
    results->bytes += item->added_bytes;
    results->checkpoint_bytes += queue >= QUEUE_CHECKPOINTS ? item->added_bytes : 0;
    enqueue(results, item);
}

void cache_pin(cache *results, hash128 key) {
    entry *item = table_find(&results->entries, key);
    if (item) {
        item->pinned_round = results->round;
        requeue(results, item);
    }
}

static entry *next_to_evict(cache *results) {
    entry *result = oldest_in(results, QUEUE_PASSING);
    result = result ? result : oldest_in(results, QUEUE_RESULTS);
    if (result && results->checkpoint_bytes <= results->budget / 2) {
        return result;
    }
    for (int queue = QUEUE_CHECKPOINTS; queue < QUEUE_COUNT; queue++) {
        entry *checkpoint = oldest_in(results, queue);
        if (checkpoint) {
            return checkpoint;
        }
    }
    return result;
}

void cache_trim(cache *results) {
    entry *item = NULL;
    while (results->bytes > results->budget && (item = next_to_evict(results))) {
        evict(results, item);
    }
}

void cache_end_round(cache *results) {
    entry *item = NULL;
    while ((item = oldest_in(results, QUEUE_PINNED)) && item->pinned_round < results->round) {
        item->pinned_round = 0;
        requeue(results, item);
    }
    results->round++;
    cache_trim(results);
}

void cache_pass_to(cache *results, double frame) {
    entry *item = NULL;
    while ((item = oldest_in(results, QUEUE_PASSING)) && frame - item->used_at > 1) {
        evict(results, item);
    }
    results->frame = frame;
}
