/* A task is one stage of one node at one frame; a plan is the tasks that one request takes.
 *
 * A request goes through three passes, none of them recursive:
 *   plan.c      walks upstream from the requested tasks and derives every key (keys.c)
 *   schedule.c  walks back down, stops at what is cached, and runs the rest on the workers
 *   invoke.c    runs one task's callback */
#ifndef MANE_EVAL_TASK_H
#define MANE_EVAL_TASK_H

#include "eval/workers.h"
#include "graph/model.h"

typedef enum stage { STAGE_BIND, STAGE_STEP, STAGE_EVALUATE, STAGE_SINK, STAGE_COUNT } stage;

/* The stage among MANE_STAGE_*. A sink's frames count as evaluation. */
static inline uint32_t stage_bit(stage which) {
    return which == STAGE_SINK ? MANE_STAGE_EVALUATE : 1u << which;
}

/* The frames at which an input is wanted. */
typedef struct input_need {
    bool declared;
    size_t count;
    const double *frames;
    size_t deferred; /* at the end of `frames`: see mane_defer_input() */
} input_need;

/* A list of the input files that a key covers. */
typedef struct file_use {
    const struct input_file *file;
    struct file_use *next;
} file_use;

/* What an operator's `declare` said. */
typedef struct declaration {
    bool for_one_frame; /* it looked at the frame, and is asked again for the next */
    bool needs_time, needs_density, needs_state;
    double start_frame;
    hash128 needs;      /* of the files and services */
    uint64_t services;  /* a bit for each that it asked for; see service_bit() */
    input_need *inputs; /* one for each port, or NULL */
    file_use *files;
} declaration;

/* What is remembered about a node until its graph or its files change. */
typedef struct node_memo {
    struct task *first_task; /* in the plan with this number */
    uint64_t plan_number;
    uint64_t revisited_in; /* 1 + the latest plan that may read it at another frame too */
    bool ready;
    hash128 constant_keys[STAGE_COUNT]; /* operator, scene and the parameters that never change */
    LIST(uint32_t) changing_params;     /* keyed, or paths with #### */
    const declaration *declared;        /* unless it is for one frame */
    arena memory;
    bool start_known;
    double start_frame;
    bool key_known[STAGE_COUNT]; /* for a stage whose key is the same at every frame */
    hash128 known_keys[STAGE_COUNT];
    LIST(hash128) state_keys; /* from the start frame on */
    file_use *files;          /* of the parameters that never change */
    struct {
        hash128 checksum;
        bool stale;
        double frame;
    } bake;            /* the latest that it was compared with */
    struct sink *sink; /* during a run */
} node_memo;

void memo_free(node_memo *memo);

static inline bool reads_density(const mane_operator *op, const declaration *declared) {
    return !(op->flags & MANE_OPERATOR_DECLARES_DENSITY) || is_sink(op) ||
           (declared && declared->needs_density);
}

static inline bool simulates(const mane_operator *op, const declaration *declared) {
    return op->step && (!(op->flags & MANE_OPERATOR_DECLARES_STATE) || declared->needs_state);
}

/* The state of a sink's deferred samples: see mane_defer_input(). */
typedef enum deferral { DEFERRED_LEFT_OUT, DEFERRED_ASKED, DEFERRED_GIVEN } deferral;

typedef struct task task;

typedef struct edge {
    task *from;
    uint32_t output;
    bool earlier; /* it reads the frame at which a step begins */
    task *to;
    struct edge *next_consumer;
} edge;

/* A task's edges are those to its own binding and states, then its inputs'. */
enum { EDGE_BINDING, EDGE_STATE, EDGE_NEXT_STATE, OWN_EDGE_COUNT };

/* Sample s of link l is the edge `first + l * samples + s`. */
typedef struct input_span {
    size_t first, samples;
} input_span;

struct task {
    job work;
    mane_graph *graph;
    node *at;
    stage stage;
    double frame;
    uint64_t steps; /* since the start frame */
    double blend;   /* towards the next state */
    bool sees_live; /* it reads live states, not exact ones */

    const struct live_node *carried; /* the state that a live step continues, or NULL */

    const declaration *declared;
    edge *edges; /* `from` is NULL in the own edges that it lacks */
    size_t edge_count, edges_keyed;
    input_span *spans;
    file_use *files; /* of the sequences, at this frame */
    hash128 key;
    bool keyed, done;
    bool varies;   /* its key may differ at another frame */
    bool fleeting; /* in a run of one pass: its key will differ at the next frame */
    bool live;     /* it depends on a live state, so no cache may keep it */
    task *twin;    /* an earlier task with the same key, which stands in for this one */

    bool needed, requested;
    bool current; /* it serves the requested frame, not the catching up of a simulation */
    bool pinned;
    deferral deferred;
    bool named_unkeyed_file; /* see mane_param_path_at() */
    bool on_disk;            /* it is read instead of computed */
    int64_t wave;
    size_t missing; /* edges that still wait for their result */
    size_t uses;    /* of its result that are still to come */
    edge *consumers;
    const mane_value *result;

    /* While its result is pending (see chain.h), it keeps its call open and its inputs in use. */
    struct call *open_call;
    uint32_t chain_length; /* in tasks, up to this one; 0 if its result must be settled */
    double lent_seconds;   /* spent in the kernels of other nodes */
    const node *blamed;    /* for its failure, if that is another node's */
};

static inline bool is_live_step(const task *self) {
    return self->sees_live && self->stage == STAGE_STEP;
}

/* A task that the host asked for. */
typedef struct request {
    node *at;
    uint32_t port;
    stage stage;
    double frame;
    deferral deferred;
    bool served; /* a sink that has written its frame */
    task *root;
} request;

/* Why planning has to be repeated. */
typedef enum plan_upset {
    PLAN_HOLDS,
    ENTRY_WAS_BAD,
    FILE_CHANGED,
    INPUT_WANTED,
    SEQUENCE_WANTED
} plan_upset;

typedef struct plan {
    arena memory;
    uint64_t number;
    table by_place, by_key;
    LIST(task *) path;
    LIST(task *) tasks; /* each after those it depends on */
    LIST(request) requests;
    LIST(task *) pending;
    uv_mutex_t lock; /* while tasks run: for them, the cache and the nodes' statistics */
    struct postponed *waiting, *writing; /* sinks of this plan, and of the one before */
    int64_t wave;
    char *failure;
    plan_upset upset;
} plan;

void plan_init(plan *work);
void plan_free(plan *work);

/* Releases a task's result, and its call if that is still open. */
void task_drop_result(task *self);

/* Drops the tasks and their results, but not the requests. */
void plan_clear(plan *work);

/* Drops the requests too. */
void plan_end_requests(plan *work);

/* The value of one of a finished task's outputs. */
const mane_value *task_output(const task *finished, uint32_t port);

#endif
