/* One lock guards the ready jobs and the open loops; chunks are claimed without it. Idle threads
 * prefer a loop to a new job, which finishes what has begun and keeps memory low. A loop's owner
 * takes no other work while it waits for its helpers, so loops can nest without deadlock. */
#include "eval/workers.h"

#include "alloc.h"
#include "util/quota.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>

/* Longer than the gaps between a solver's loops, and than waking a sleeping thread takes. */
enum { SPIN_NANOSECONDS = 100000 };

enum { SIGNAL_STACK_BYTES = 1 << 17 };

typedef struct parallel_loop {
    const loop_spec *spec;
    size_t chunk_count;
    atomic_size_t next_chunk;
    uint32_t joined, helping;
    struct parallel_loop *next;
} parallel_loop;

uint32_t usable_processors(void) {
    return (uint32_t)fmin(ceil(find_quota(THIS_PROCESS).processors), uv_available_parallelism());
}

static void relax_processor(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

/* The lock is held for moments only, so sleeping on it would cost far more than the wait. */
static void lock(workers *pool) {
    for (int attempt = 0; pool->spin && attempt < 200; attempt++) {
        if (uv_mutex_trylock(&pool->lock) == 0) {
            return;
        }
        relax_processor();
    }
    uv_mutex_lock(&pool->lock);
}

/* This and the functions down to help_once() are entered and left with the lock held. */
static void announce_change(workers *pool) {
    atomic_fetch_add_explicit(&pool->changes, 1, memory_order_relaxed);
    uv_cond_broadcast(&pool->changed);
}

static bool unchanged(const workers *pool, unsigned seen) {
    return atomic_load_explicit(&pool->changes, memory_order_relaxed) == seen;
}

static void await_change(workers *pool) {
    unsigned seen = atomic_load_explicit(&pool->changes, memory_order_relaxed);
    if (pool->spin) {
        uv_mutex_unlock(&pool->lock);
        uint64_t deadline = uv_hrtime() + SPIN_NANOSECONDS;
        while (unchanged(pool, seen) && uv_hrtime() < deadline) {
            relax_processor();
        }
        lock(pool);
    }
    while (unchanged(pool, seen)) {
        uv_cond_wait(&pool->changed, &pool->lock);
    }
}

static void run_chunks(parallel_loop *loop, uint32_t thread) {
    const loop_spec *spec = loop->spec;
    size_t chunk = 0;
    while ((chunk = atomic_fetch_add_explicit(&loop->next_chunk, 1, memory_order_relaxed)) <
           loop->chunk_count) {
        size_t begin = chunk * spec->grain;
        size_t left = spec->count - begin;
        if (!*spec->stop[0] && !*spec->stop[1]) {
            spec->body(spec->user, begin, begin + (left < spec->grain ? left : spec->grain),
                       thread);
        }
    }
}

/* A thread leaves a loop only when no chunk is left, so it never joins one twice. */
static bool help_loop(workers *pool) {
    parallel_loop *loop = pool->loops;
    while (loop &&
           atomic_load_explicit(&loop->next_chunk, memory_order_relaxed) >= loop->chunk_count) {
        loop = loop->next;
    }
    if (!loop) {
        return false;
    }
    uint32_t thread = ++loop->joined;
    loop->helping++;
    uv_mutex_unlock(&pool->lock);
    run_chunks(loop, thread);
    lock(pool);
    if (--loop->helping == 0) {
        announce_change(pool);
    }
    return true;
}

static void run_jobs(workers *pool, job *work) {
    uv_mutex_unlock(&pool->lock);
    while (work) {
        work = work->run(work);
    }
    lock(pool);
}

static void help_once(workers *pool) {
    if (help_loop(pool)) {
        return;
    }
    job *work = pool->ready;
    if (!work) {
        await_change(pool);
        return;
    }
    pool->ready = work->next;
    run_jobs(pool, work);
    if (--pool->unfinished == 0) {
        announce_change(pool);
    }
}

/* Its own signal stack lets the host's handler run even when an operator overflows the stack. */
static void work_until_closed(void *user) {
    workers *pool = user;
    stack_t spare = {.ss_sp = alloc_resized(NULL, SIGNAL_STACK_BYTES, 1),
                     .ss_size = SIGNAL_STACK_BYTES};
    stack_t earlier;
    (void)sigaltstack(&spare, &earlier);
    lock(pool);
    while (!pool->closing) {
        help_once(pool);
    }
    uv_mutex_unlock(&pool->lock);
    (void)sigaltstack(&earlier, NULL);
    free(spare.ss_sp);
}

int workers_start(workers *pool, uint32_t count) {
    *pool = (workers){.count = count, .spin = count > 1 && count <= usable_processors()};
    (void)uv_mutex_init(&pool->lock);
    (void)uv_cond_init(&pool->changed);
    while (pool->threads.count + 1 < count) {
        uv_thread_t thread;
        int problem = uv_thread_create(&thread, work_until_closed, pool);
        if (problem) {
            return problem;
        }
        list_push(&pool->threads, thread);
    }
    return 0;
}

void workers_stop(workers *pool) {
    lock(pool);
    pool->closing = true;
    announce_change(pool);
    uv_mutex_unlock(&pool->lock);
    for (size_t i = 0; i < pool->threads.count; i++) {
        (void)uv_thread_join(&pool->threads.items[i]);
    }
    free(pool->threads.items);
    uv_cond_destroy(&pool->changed);
    uv_mutex_destroy(&pool->lock);
}

void workers_submit(workers *pool, job *work) {
    lock(pool);
    work->next = pool->ready;
    pool->ready = work;
    pool->unfinished++;
    announce_change(pool);
    uv_mutex_unlock(&pool->lock);
}

void workers_finish(workers *pool, job *first) {
    lock(pool);
    run_jobs(pool, first);
    while (pool->unfinished) {
        help_once(pool);
    }
    uv_mutex_unlock(&pool->lock);
}

void workers_loop(workers *pool, const loop_spec *spec) {
    parallel_loop loop = {
        .spec = spec, .chunk_count = spec->count / spec->grain + (spec->count % spec->grain != 0)};
    if (pool->count == 1 || loop.chunk_count <= 1) {
        run_chunks(&loop, 0);
        return;
    }
    lock(pool);
    loop.next = pool->loops;
    pool->loops = &loop;
    announce_change(pool);
    uv_mutex_unlock(&pool->lock);

    run_chunks(&loop, 0);

    lock(pool);
    parallel_loop **place = &pool->loops;
    while (*place != &loop) {
        place = &(*place)->next;
    }
    *place = loop.next;
    while (loop.helping) {
        await_change(pool);
    }
    uv_mutex_unlock(&pool->lock);
}
