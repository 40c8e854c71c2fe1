/* Decides which results go to the memory cache. All do, except in a one-pass run, which keeps only
 * those that a later frame may read. The others are freed after their last consumer, and the next
 * node reuses their buffers. */
#ifndef MANE_EVAL_RETENTION_H
#define MANE_EVAL_RETENTION_H

#include "eval/context.h"

/* Records whether the edge's source node may be read again at a later frame. */
void note_reading(const edge *link);

/* Call it once for the requests of a plan. */
void note_requested_frame(mane_graph *graph);

/* For a task about to run: the length of the chain that it would end, or 0 if its result must not
 * stay pending. It may where one node takes all of it in tiles, and the cache can do without. */
uint32_t allowed_chain_length(const task *self);

/* Whether a pending result that is allowed to stay so should. */
bool is_worth_leaving_pending(const task *self, const mane_value *result);

/* Caches a finished task's result, if it is worth keeping. The plan's lock is held. */
void retain_result(const task *self);

#endif
