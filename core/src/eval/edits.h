/* Edits by hand, as the planner and the host functions see them. */
#ifndef MANE_EVAL_EDITS_H
#define MANE_EVAL_EDITS_H

#include "eval/task.h"

/* A binding that stands in for a node's own, for as long as that would have the key `replaced`. */
typedef struct hand_edit {
    const mane_value *binding; /* or NULL */
    hash128 node_name, replaced, key;
    const node *asked;   /* while its `edit` callback is being planned and run */
    const char *request; /* of that */
    hash128 own_key;     /* of the binding that the node would have, as last planned */
} hand_edit;

typedef struct loan {
    const void *bytes;
    size_t size;
} loan;

extern const mane_edit_service edit_service;

/* Whether the task runs `edit` in place of `evaluate`. */
bool is_edit(const task *self);

/* Whether the task's result is the edited binding. */
bool is_edited_binding(const task *self);

/* Changes the key of either kind of task, once it has been derived. */
void key_edit(task *self);

#endif
