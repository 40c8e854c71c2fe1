/* Decides which results go to the memory cache. All do, except in a one-pass run, which keeps only
 * those that a later frame may read. The others are freed after their last consumer, and the next
 * node reuses their buffers. */
#ifndef MANE_EVAL_RETENTION_H
#define MANE_EVAL_RETENTION_H

#include "eval/context.h"

/* Records whether the edge's source node may be read again at a later frame. */
void note_reading(const edge *link);

/* Caches a finished task's result, if it is worth keeping. The plan's lock is held. */
void retain_result(const task *self);

#endif
