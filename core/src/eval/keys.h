/* Cache keys: hashes of all that a task's result may depend on. */
#ifndef MANE_EVAL_KEYS_H
#define MANE_EVAL_KEYS_H

#include "eval/context.h"

/* Hashes, once, the parts of a node's keys that are the same at every frame. */
void memo_prepare(mane_graph *graph, const node *at);

/* The tasks that it depends on must have their keys. */
void task_derive_key(task *self);

/* Sets the key that an earlier plan derived, if the node's memo has it. */
bool task_recall_key(task *self);

#endif
