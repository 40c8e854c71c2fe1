/* Which results go to the memory cache. All do, except in a run of one pass, which keeps only those
 * that a later frame may read. The others are freed after their last consumer, and their buffers
 * serve the next node. */
#ifndef MANE_EVAL_RETENTION_H
#define MANE_EVAL_RETENTION_H

#include "eval/context.h"

/* Notes what an edge of a task that will run says about later frames. */
void note_reading(const edge *link);

/* Caches a finished task's result, if it is worth keeping. The plan's lock is held. */
void retain_result(const task *self);

#endif
