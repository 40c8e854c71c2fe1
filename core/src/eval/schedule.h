/* Scheduling: runs the tasks of a plan that no cache can answer. */
#ifndef MANE_EVAL_SCHEDULE_H
#define MANE_EVAL_SCHEDULE_H

#include "eval/context.h"

/* Computes the results of the plan's requests. */
mane_status plan_run(mane_graph *graph, mane_error *error);

#endif
