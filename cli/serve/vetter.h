/* The thread that checks each text before it is saved. It has an engine of its own, which evaluates
 * nothing, so that a save never waits for an operator. */
#ifndef MANE_SERVE_VETTER_H
#define MANE_SERVE_VETTER_H

#include "serve/confinement.h"
#include "serve/jobs.h"
#include "session.h"

typedef struct vetter {
    session work;
    confinement *rules;
    job_queue *jobs;
    uv_mutex_t lock; /* held during a check, and to change the engine or what `rules` trust */
    uv_thread_t thread;
} vetter;

/* Returns 0 or a libuv error. Call vetter_load() before the first save. */
int vetter_start(vetter *self, const options *given, confinement *rules, job_queue *jobs);

/* After jobs_close(). */
void vetter_stop(vetter *self);

/* Creates its engine; hold the lock. False after printing an error. */
bool vetter_load(vetter *self);

#endif
