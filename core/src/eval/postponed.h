/* A sink's frame can wait for the next plan, and so be written while that is computed. */
#ifndef MANE_EVAL_POSTPONED_H
#define MANE_EVAL_POSTPONED_H

#include "eval/task.h"

/* Whether a task is a sink that can wait. */
bool may_postpone(const task *self);

/* Copies a sink task that is ready, and retains its inputs. The plan's lock is held. */
void postpone(const task *ready);

/* Submits the postponed sinks to the workers. finish_postponed() waits for them. Their failure
 * replaces the plan's, since it is from an earlier frame. */
void start_postponed(mane_graph *graph);
void finish_postponed(mane_graph *graph);

/* Frees the postponed sinks without running them. */
void drop_postponed(plan *work);

#endif
