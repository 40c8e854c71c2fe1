/* The memory of arrays and scratch space. A shot asks for the same sizes every frame, so large
 * buffers are recycled rather than mapped and faulted in afresh. Safe from any thread. */
#ifndef MANE_VALUE_BUFFERS_H
#define MANE_VALUE_BUFFERS_H

#include "util/memory.h"

#include <uv.h>

typedef struct buffer {
    void *bytes; /* aligned to MANE_ALIGNMENT; NULL when there was no memory */
    size_t size;
} buffer;

typedef struct buffer_pool {
    uv_mutex_t lock;
    LIST(buffer) idle; /* the longest idle first */
    size_t idle_bytes, live_bytes, peak_live_bytes;
    size_t machine_bytes;
} buffer_pool;

void buffer_pool_init(buffer_pool *pool);
void buffer_pool_free(buffer_pool *pool);

/* At least `size` bytes, uninitialised. */
buffer buffer_take(buffer_pool *pool, size_t size);
void buffer_give_back(buffer_pool *pool, buffer used);

#endif
