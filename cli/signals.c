#include "signals.h"

#include "alloc.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static mane_engine *_Atomic interruptible;
static struct sigaction earlier_actions[NSIG];

mane_engine *set_interruptible(mane_engine *engine) {
    return atomic_exchange(&interruptible, engine);
}

void use_spare_stack(bool wanted) {
    enum { STACK_BYTES = 1 << 17 };
    static _Thread_local stack_t spare, earlier;
    if (wanted) {
        spare = (stack_t){.ss_sp = alloc_resized(NULL, STACK_BYTES, 1), .ss_size = STACK_BYTES};
        (void)sigaltstack(&spare, &earlier);
    } else {
        (void)sigaltstack(&earlier, NULL);
        free(spare.ss_sp);
    }
}

/* The first signal lets the sinks clean up; a second ends the process at once. */
static void on_interrupt(int signal_number) {
    (void)signal_number;
    mane_engine *engine = interruptible;
    if (!engine) {
        _exit(MANE_CANCELLED);
    }
    interruptible = NULL;
    mane_engine_cancel(engine, true);
}

static void on_crash(int signal_number, siginfo_t *details, void *context) {
    char place[1024];
    bool in_operator = mane_describe_running(place, sizeof place);
    if (in_operator) {
        char line[sizeof place + 128];
        (void)snprintf(line, sizeof line, "mane: error: %s crashed (%s); tell its author\n", place,
                       sigdescr_np(signal_number));
        (void)!write(STDERR_FILENO, line, strlen(line));
    }
    const struct sigaction *earlier = &earlier_actions[signal_number];
    if (earlier->sa_flags & SA_SIGINFO) {
        earlier->sa_sigaction(signal_number, details, context); /* let a sanitizer report too */
    }
    if (in_operator) {
        _exit(MANE_FAILED);
    }
    (void)signal(signal_number, SIG_DFL);
    (void)raise(signal_number);
}

void catch_signals(void) {
    struct sigaction interrupt = {.sa_handler = on_interrupt, .sa_flags = SA_RESTART};
    (void)sigaction(SIGINT, &interrupt, NULL);
    (void)sigaction(SIGTERM, &interrupt, NULL);
    if (signal(SIGHUP, SIG_IGN) != SIG_IGN) { /* under nohup it stays ignored */
        (void)sigaction(SIGHUP, &interrupt, NULL);
    }
    (void)signal(SIGXFSZ, SIG_IGN); /* a file size limit is then a write error like any other */

    use_spare_stack(true);
    static const int fatal[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
    struct sigaction crash = {.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t i = 0; i < MANE_COUNT(fatal); i++) {
        (void)sigaction(fatal[i], &crash, &earlier_actions[fatal[i]]);
    }
}
