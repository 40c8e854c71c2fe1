#include "value/buffers.h"

#include "mane/base.h"
#include "util/quota.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Below this size malloc recycles well. The address sanitizer can only see what malloc gave. */
#ifdef __SANITIZE_ADDRESS__
#define SMALLEST_POOLED ((size_t)1 << 30)
#else
#define SMALLEST_POOLED ((size_t)64 << 10)
#endif

enum { HUGE_PAGE = 2 << 20, IDLE_ALLOWANCE = 64 << 20, MOST_IDLE_BUFFERS = 4096 };

void buffer_pool_init(buffer_pool *pool) {
    double bytes = fmin((double)uv_get_total_memory(), find_quota(THIS_PROCESS).bytes);
    *pool = (buffer_pool){.machine_bytes = (size_t)bytes};
    (void)uv_mutex_init(&pool->lock);
}

static buffer remove_idle(buffer_pool *pool, size_t index) {
    buffer removed = pool->idle.items[index];
    memmove(&pool->idle.items[index], &pool->idle.items[index + 1],
            (--pool->idle.count - index) * sizeof removed);
    pool->idle_bytes -= removed.size;
    return removed;
}

static void unmap_longest_idle(buffer_pool *pool) {
    buffer removed = remove_idle(pool, 0);
    (void)munmap(removed.bytes, removed.size);
}

void buffer_pool_free(buffer_pool *pool) {
    while (pool->idle.count) {
        unmap_longest_idle(pool);
    }
    free(pool->idle.items);
    uv_mutex_destroy(&pool->lock);
}

/* Sixteen size classes for each power of two, so that similar sizes share buffers. */
static size_t size_class(size_t size) {
    size_t step = (size_t)1 << (63 - __builtin_clzll(size) - 4);
    return (size + step - 1) & ~(step - 1);
}

/* Idle buffers may add an eighth to the peak of what was ever in use. */
static void *map_fresh(buffer_pool *pool, size_t size) {
    size_t live = pool->live_bytes + size;
    size_t peak = live > pool->peak_live_bytes ? live : pool->peak_live_bytes;
    while (pool->idle.count && live + pool->idle_bytes > peak + peak / 8 + IDLE_ALLOWANCE) {
        unmap_longest_idle(pool);
    }
    /* Prefaulting small pages in one call is far cheaper than a fault for each. */
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | (size < HUGE_PAGE ? MAP_POPULATE : 0);
    void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, -1, 0);
    if (bytes == MAP_FAILED) {
        return NULL;
    }
    if (size >= HUGE_PAGE) {
        (void)madvise(bytes, size, MADV_HUGEPAGE);
    }
    return bytes;
}

/* Arrays whose size drifts from frame to frame make do with a somewhat larger buffer. */
static buffer take_pooled(buffer_pool *pool, size_t size) {
    size_t best = SIZE_MAX;
    size_t best_size = size + size / 4;
    /* The latest is the likeliest to be in the processor's cache. */
    for (size_t i = pool->idle.count; best_size > size && i-- > 0;) {
        if (pool->idle.items[i].size >= size && pool->idle.items[i].size < best_size) {
            best = i;
            best_size = pool->idle.items[i].size;
        }
    }
    if (best != SIZE_MAX) {
        return remove_idle(pool, best);
    }
    bool fits = pool->live_bytes + size <= pool->machine_bytes;
    return (buffer){fits ? map_fresh(pool, size) : NULL, size};
}

/* Aligned by hand, since aligned_alloc bypasses malloc's fast path. The byte before the buffer
 * says how far it was moved. */
static void *take_small(size_t size) {
    unsigned char *block = malloc(size + MANE_ALIGNMENT);
    if (!block) {
        return NULL;
    }
    size_t shift = MANE_ALIGNMENT - (uintptr_t)block % MANE_ALIGNMENT;
    block[shift - 1] = (unsigned char)shift;
    return block + shift;
}

buffer buffer_take(buffer_pool *pool, size_t size) {
    if (size < SMALLEST_POOLED) {
        return (buffer){take_small(size), size};
    }
    if (size > pool->machine_bytes) {
        return (buffer){0};
    }
    size = size_class(size);
    uv_mutex_lock(&pool->lock);
    buffer taken = take_pooled(pool, size);
    pool->live_bytes += taken.bytes ? taken.size : 0;
    if (pool->live_bytes > pool->peak_live_bytes) {
        pool->peak_live_bytes = pool->live_bytes;
    }
    uv_mutex_unlock(&pool->lock);
    return taken;
}

void buffer_give_back(buffer_pool *pool, buffer used) {
    if (used.size < SMALLEST_POOLED) {
        unsigned char *bytes = used.bytes;
        free(bytes - bytes[-1]);
        return;
    }
    uv_mutex_lock(&pool->lock);
    if (pool->idle.count == MOST_IDLE_BUFFERS) {
        unmap_longest_idle(pool);
    }
    list_push(&pool->idle, used);
    pool->idle_bytes += used.size;
    pool->live_bytes -= used.size;
    uv_mutex_unlock(&pool->lock);
}
