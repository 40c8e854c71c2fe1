/* One invocation of an operator's callback. */
#ifndef MANE_EVAL_CALL_H
#define MANE_EVAL_CALL_H

#include "eval/context.h"

typedef enum phase { IN_DECLARE, IN_TASK, IN_SINK_ENDS } phase;

/* A resource that is released when the call ends. */
typedef struct holding {
    enum { HOLDS_VALUE, HOLDS_ARRAY, HOLDS_ARCHIVE, HOLDS_MEMORY } kind;
    void *what;
} holding;

typedef struct call {
    mane_call api;
    mane_graph *graph;
    node *at;
    phase phase;
    double frame;
    task *task;             /* IN_TASK */
    declaration *declaring; /* IN_DECLARE */
    hasher *needs;          /* IN_DECLARE */
    const mane_value *result;
    bool validating;           /* a type's code is running, which shapes no result */
    const struct call *outer;  /* that this thread was in */
    const struct call *blamed; /* whose kernel failed while this one ran it */

    atomic_bool failed;
    uv_mutex_t lock; /* for what follows, which parallel loops may touch */
    char *failure;
    LIST(holding) held;
} call;

typedef struct staged_file {
    char *temporary, *final;
} staged_file;

/* A sink between its `begin` and its `end`. */
typedef struct sink {
    void *state;
    LIST(staged_file) staged;
} sink;

static inline call *call_of(mane_call *api) {
    return (call *)api;
}

/* Records the call that this thread is running, for mane_describe_running(). Returns the previous
 * one. */
const call *call_enter(const call *self);

/* Gives `what` to the call, and returns it. */
void *call_hold(call *self, int kind, void *what);

/* Frees all that the call holds. */
void call_release(call *self);

/* "file: node "x" (op), frame 3: message", to free. */
char *call_describe(const call *self, const char *message);

/* Fails the call with "FUNCTION is for ..." unless `allowed`. */
bool call_require(call *self, bool allowed, const char *function, const char *where);

/* Fails the call unless the graph's guard allows it. */
bool call_may(call *self, mane_access access, const char *path);

/* Fails the call when there is no memory. The caller holds the array. */
array *call_new_array(call *self, mane_scalar scalar, uint32_t components, size_t count);

/* The same, filled with one element: see value/repeated.h. */
array *call_new_repeated_array(call *self, const mane_array *element, size_t count);

/* Fails the call unless it may still change the value. */
bool call_can_change(call *self, const mane_value *value);

/* Sets or removes an array. The operator may still read the replaced one, so the call holds that.
 */
void call_replace_array(call *self, mane_value *value, const char *domain, const char *name,
                        const mane_array *view);

/* The index of an input, or -1 after failing the call. */
int call_find_input(call *self, const char *port);

#endif
