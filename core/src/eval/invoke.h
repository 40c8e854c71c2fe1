/* Runs an operator's callbacks. A `failure` is a whole message, to free. */
#ifndef MANE_EVAL_INVOKE_H
#define MANE_EVAL_INVOKE_H

#include "eval/context.h"

/* NULL after a failure, which is recorded in the graph's plan. */
const declaration *call_declare(mane_graph *graph, node *at, double frame);
bool call_task(task *self, char **failure);
bool call_live_step(task *self, char **failure);
bool call_sink_begin(mane_graph *graph, node *at, char **failure);
bool call_sink_end(mane_graph *graph, node *at, bool complete, char **failure);

#endif
