/* A sink's frame can wait for the next plan, and so be written while that is computed. */
#ifndef MANE_EVAL_POSTPONED_H
#define MANE_EVAL_POSTPONED_H

#include "eval/task.h"

/* Whether a task is a sink that can wait. */
bool may_postpone(const task *self);

/* Keeps a copy of a sink that is ready, and a hold on its inputs. The plan's lock is held. */
void postpone(const task *ready);

/* Hands those that wait to the workers. End it with finish_postponed(), which waits for them, and
 * makes a failure of theirs the plan's, since it is of an earlier frame. */
void start_postponed(mane_graph *graph);
void finish_postponed(mane_graph *graph);

/* Lets go of those that wait, unwritten. */
void drop_postponed(plan *work);

#endif
