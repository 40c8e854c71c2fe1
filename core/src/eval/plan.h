/* Planning: makes the tasks that a request depends on, and derives their keys. */
#ifndef MANE_EVAL_PLAN_H
#define MANE_EVAL_PLAN_H

#include "eval/context.h"

/* Derives the key of a task and of all that it depends on. NULL after a failure. */
task *plan_walk(mane_graph *graph, node *at, stage which, double frame);

/* The same for a request, whose root it sets. */
bool plan_request(mane_graph *graph, request *wanted);

/* Why a walk or a run did not finish. */
mane_status plan_error(const mane_graph *graph, mane_error *error);

#endif
