/* One invocation of an operator's callback, and the host functions that serve it. */
#ifndef MANE_EVAL_CALL_H
#define MANE_EVAL_CALL_H

#include "engine.h"

typedef enum phase { IN_DECLARE, IN_TASK, IN_SINK_ENDS } phase;

/* Something to let go of when the call ends. */
typedef struct holding {
    enum { HOLDS_VALUE, HOLDS_ARRAY, HOLDS_BAKE, HOLDS_MEMORY } kind;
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
    bool validating;          /* a type's code is running, which shapes no result */
    const struct call *outer; /* that this thread was in */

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

/* call.c. A failure is a whole message, to free. */

/* NULL after a failure, which the graph's plan gets. */
const declaration *call_declare(mane_graph *graph, node *at, double frame);
bool call_task(task *self, char **failure);
bool call_sink_begin(mane_graph *graph, node *at, char **failure);
bool call_sink_end(mane_graph *graph, node *at, bool complete, char **failure);

/* Notes whose code this thread is in, for mane_describe_running(). Returns whose it was. */
const call *call_enter(const call *self);

/* Gives `what` to the call, and returns it. */
void *call_hold(call *self, int kind, void *what);

/* "file: node "x" (op), frame 3: message", to free. */
char *call_describe(const call *self, const char *message);

/* Fails the call with "FUNCTION is for ..." unless `allowed`. */
bool call_require(call *self, bool allowed, const char *function, const char *where);

/* Fails the call unless the graph's guard allows it. */
bool call_may(call *self, mane_access access, const char *path);

/* host.c, and the parts of its table. */
const mane_host *host_table(void);
void host_add_params(mane_host *host);
void host_add_needs(mane_host *host);
void host_add_ports(mane_host *host);
void host_add_values(mane_host *host);
void host_add_files(mane_host *host);

/* Fails the call when there is no memory. The caller holds the array. */
array *host_new_array(call *self, mane_scalar scalar, uint32_t components, size_t count);

/* The index of an input, or -1 after failing the call. */
int host_find_input(call *self, const char *port);

/* Removes the files that a sink has staged and not committed. */
void discard_staged_files(sink *open);

/* validate.c: checks a value, and those it refers to, against the rules of its type. */
bool validate_value(call *self, const mane_value *value);

#endif
