/* `mane plugin new` and `mane plugin test`.
 *
 * The validator never loads the plugin itself. Each trial is a child process that builds a small
 * graph around one operator and leaves its outcome in shared memory; a check compares outcomes. */
#ifndef MANE_CLI_PLUGIN_H
#define MANE_CLI_PLUGIN_H

#include "session.h"

#include <stdatomic.h>

/* new.c, checks.c */
mane_status create_plugin_project(const char *path);
mane_status validate_plugin(const session *self);

enum { TRIAL_FRAMES = 4, MOST_OPERATORS = 256 };

typedef struct operator_name {
    char name[128];
    uint32_t version;
    bool is_sink, has_edit;
} operator_name;

typedef enum input_style {
    ORDINARY_INPUTS,
    REQUIRED_INPUTS, /* the optional ones are left unwired */
    EMPTY_INPUTS,
    DIRTY_INPUTS,   /* degenerate faces and strands, and no optional attribute */
    CHANGING_INPUTS /* other counts in every frame */
} input_style;

typedef struct outcome {
    char fault[1024]; /* empty when the trial passed */
    char doing[256];  /* for the message, should it crash */
    atomic_uint heartbeat;
    bool finished;
    mane_digest digests[TRIAL_FRAMES];
    size_t operator_count; /* from list_operators() */
    operator_name operators[MOST_OPERATORS];
} outcome;

typedef struct trial trial;

/* What a trial's child process has open. */
typedef struct subject {
    const trial *asked;
    outcome *result;
    mane_engine *engine;
    const mane_operator *op;
    mane_graph *graph;
    mane_error error;
} subject;

struct trial {
    void (*run)(subject *self);
    const options *given;
    const char *plugin; /* its real path */
    const char *folder; /* for fixtures, outputs and the cache */
    operator_name op;   /* no name: none is opened */
    input_style inputs;
    uint32_t threads;
    const char *simd;
    uint8_t fill;
    bool starved, cached, chained;
    const char *frames; /* a digit for each, in order; NULL: all */
};

/* trial.c: runs the child. A crash or a hang becomes the outcome's fault. */
void run_trial(const trial *asked, outcome *result);

/* In the child: cancels the engine after that long, unless called again with 0. */
void limit_time(subject *self, int milliseconds);

/* outcome.c. The first fault is kept. Returns false. */
MANE_PRINTF(2) bool find_fault(subject *self, const char *format, ...);
MANE_PRINTF(2) void now_doing(subject *self, const char *format, ...);

/* fixtures.c: the operator's node has the operator's name. */
bool write_fixtures(const char *folder);
bool load_fixture_graph(subject *self);

/* In a chained trial: the node that takes the operator's strands in tiles, and hands them on. */
#define CHAIN_END "~end"

/* scenarios.c: what a trial can run. */
void list_operators(subject *self);
void digest_frames(subject *self);
void survive_inputs(subject *self);
void watch_inputs(subject *self);
void try_extremes(subject *self);
void try_edits(subject *self);
void fail_allocations(subject *self);

#endif
