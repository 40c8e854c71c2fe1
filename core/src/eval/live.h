/* Live mode, as the planner and the host functions see it. */
#ifndef MANE_EVAL_LIVE_H
#define MANE_EVAL_LIVE_H

#include "eval/task.h"

typedef struct live_input {
    hash128 link; /* the port, and the node and output that it is wired to */
    const mane_value *value;
} live_input;

/* A simulation as its latest step has left it. */
typedef struct live_node {
    hash128 name;
    hash128 fit; /* hash of the settings that the state was made with */
    const mane_value *state;
    LIST(live_input) inputs;
} live_node;

struct mane_live {
    const mane_engine *engine;
    bool has_stepped;
    mane_hand hand; /* all zero while it holds nothing */
    table by_name;
    LIST(live_node *) stepped; /* by the call under way; they count once all of it has succeeded */
};

/* Until its first step has succeeded. */
bool live_is_new(const mane_live *live);

/* NULL when the node has no live state. */
const live_node *live_find(const mane_live *live, const node *at);

/* Whether the settings that hold for a whole shot are those that the state was made with. */
bool live_fits(const live_node *held, const task *self);

/* Notes a step that has succeeded, while its inputs are there. The plan's lock is held. */
void live_note_step(const task *self);

/* Ends a mane_live_step(): commits the recorded steps, or drops them. */
void live_settle(mane_live *live, bool keep);

/* The input at the start of a continuing step, given the input at its end. */
const mane_value *live_input_before(const task *self, size_t port, size_t link,
                                    const mane_value *now);

#endif
