/* The operators that break the rules on purpose, and those that probe the workers. */
#include "numbers.h"

#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>

enum {
    NONE,
    FAIL,
    WARN,
    SILENT,
    NO_OUTPUT,
    WRONG_TYPE,
    BREAK_TYPE,
    UNEVEN,
    CHANGE_INPUT,
    HIDDEN_TIME,
    HIDDEN_PARAM,
    TOO_MANY,
    TOO_LARGE,
    CRASH
};

static const mane_param fault_params[] = {
    {.name = "fault",
     .kind = MANE_ENUM,
     .default_json = "\"none\"",
     .choices = "none|fail|warn|silent|no_output|wrong_type|break_type|uneven|change_input|"
                "hidden_time|hidden_param|too_many|too_large|crash"},
    {.name = "from", .kind = MANE_FLOAT, .default_json = "-1e30"},
    {.name = "bound_only", .kind = MANE_FLOAT, .stages = MANE_STAGE_BIND}};

static void crash_late(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)user, (void)end;
    if (thread > 0 || begin == 63) {
        (void)raise(SIGSEGV);
    }
    (void)nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

static bool misbehave(mane_call *call) {
    const mane_value *in = mane_input(call, "in");
    mane_value *copy = mane_copy(call, in);
    bool due = first_number(call, in) >= mane_param_float(call, "from");
    switch (due ? mane_param_int(call, "fault") : NONE) {
    case FAIL:
        return mane_fail(call, "as asked");
    case WARN:
        mane_report(call, MANE_WARNING, "take care");
        break;
    case SILENT:
        return false;
    case NO_OUTPUT:
        return true;
    case WRONG_TYPE:
        return mane_output(call, "out", mane_create(call, MANE_RECORD));
    case BREAK_TYPE:
        mane_share(call, copy, MANE_WHOLE, "x", NULL);
        break;
    case UNEVEN:
        mane_add(call, copy, "item", "a", MANE_U8, 1, 0);
        mane_add(call, copy, "item", "b", MANE_U8, 1, 2);
        break;
    case CHANGE_INPUT:
        mane_share(call, (mane_value *)in, MANE_WHOLE, "x", NULL);
        break;
    case HIDDEN_TIME:
        return output_number(call, mane_frame(call));
    case HIDDEN_PARAM:
        return output_number(call, mane_param_float(call, "bound_only"));
    case TOO_MANY:
        mane_add(call, copy, MANE_WHOLE, "x", MANE_U8, 1, (size_t)1 << 31);
        break;
    case TOO_LARGE:
        mane_scratch(call, (size_t)1 << 40, 1 << 10);
        break;
    case CRASH:
        mane_parallel_for(call, 64, 1, crash_late, NULL);
        break;
    default:
        break;
    }
    return mane_output(call, "out", copy);
}

static const mane_param meet_params[] = {{.name = "place", .kind = MANE_INT, .default_json = "0"}};

/* Succeeds only if a second node is evaluated at the same time. */
static bool meet(mane_call *call) {
    static atomic_int arrived;
    arrived++;
    for (int waited = 0; arrived < 2 && waited < 30000; waited++) {
        (void)nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    return arrived >= 2 && output_number(call, mane_param_float(call, "place"));
}

enum { LOOP_COUNT = 1003, LOOP_GRAIN = 10 };

typedef struct loop_probe {
    mane_call *call;
    atomic_bool *busy; /* by thread */
    atomic_long total;
} loop_probe;

static void add_indices(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    for (size_t i = begin; i < end; i++) {
        ((loop_probe *)user)->total += (long)i;
    }
}

static void probe_chunk(void *user, size_t begin, size_t end, uint32_t thread) {
    loop_probe *probe = user;
    if (begin % LOOP_GRAIN || (end != begin + LOOP_GRAIN && end != LOOP_COUNT) ||
        thread >= probe->call->thread_count || atomic_exchange(&probe->busy[thread], true)) {
        mane_fail(probe->call, "a chunk breaks the rules of mane_parallel_for");
        return;
    }
    char *grown = mane_scratch_resize(probe->call, mane_scratch(probe->call, 8, 1), 1 << 17, 1);
    mane_scratch_free(probe->call, grown);
    add_indices(probe, begin, end, thread);
    mane_parallel_for(probe->call, 10, 1, add_indices, probe);
    probe->busy[thread] = false;
}

static bool nested_loops(mane_call *call) {
    loop_probe probe = {call, mane_scratch(call, call->thread_count, sizeof(atomic_bool)), 0};
    if (!probe.busy) {
        return false;
    }
    memset(probe.busy, 0, call->thread_count * sizeof(atomic_bool));
    return mane_parallel_for(call, LOOP_COUNT, LOOP_GRAIN, probe_chunk, &probe) &&
           output_number(call, (double)probe.total);
}

static const mane_operator operators[] = {
    {MANE_OPERATOR_SIZES, "misbehave", MANE_INPUTS(one_input), MANE_OUTPUTS(passing_output),
     MANE_PARAMS(fault_params), .evaluate = misbehave},
    {MANE_OPERATOR_SIZES, "meet", MANE_OUTPUTS(source_output), MANE_PARAMS(meet_params),
     .evaluate = meet},
    {MANE_OPERATOR_SIZES, "nested_loops", MANE_INPUTS(one_input), MANE_OUTPUTS(passing_output),
     .evaluate = nested_loops},
};

bool register_fault_operators(mane_registrar *registrar) {
    return add_operators(registrar, operators, MANE_COUNT(operators));
}
