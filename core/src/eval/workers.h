/* The threads that run both whole jobs and the chunks of their parallel loops. The thread that
 * waits for the jobs is one of them, so an engine with one thread starts none. */
#ifndef MANE_EVAL_WORKERS_H
#define MANE_EVAL_WORKERS_H

#include "mane/plugin.h"
#include "util/memory.h"

#include <stdatomic.h>
#include <uv.h>

typedef struct job {
    /* May return a job for the same thread to run next, which skips the queue. */
    struct job *(*run)(struct job *self);
    struct job *next;
} job;

typedef struct workers {
    uint32_t count;
    bool spin; /* each has a processor to itself, so it may wait busily for a moment */
    LIST(uv_thread_t) threads;
    uv_mutex_t lock;
    uv_cond_t changed;
    atomic_uint changes;
    job *ready;
    size_t unfinished;
    struct parallel_loop *loops;
    bool closing;
} workers;

/* The processors that this process may use, its control group's quota included. */
uint32_t usable_processors(void);

/* Returns 0 or a libuv error. Call workers_stop() either way. */
int workers_start(workers *pool, uint32_t count);
void workers_stop(workers *pool);

/* From any thread. The latest job runs first, while its inputs are warm. */
void workers_submit(workers *pool, job *work);

/* Runs `first`, then helps until every job has finished. */
void workers_finish(workers *pool, job *first);

/* See mane_parallel_for(). Chunks are left out once either flag is set. */
typedef struct loop_spec {
    size_t count, grain;
    mane_range_fn *body;
    void *user;
    const atomic_bool *stop[2];
} loop_spec;

void workers_loop(workers *pool, const loop_spec *spec);

#endif
