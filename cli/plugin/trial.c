/* One trial: the child process, and the parent's watch over it. */
#include "alloc.h"
#include "messages.h"
#include "plugin/plugin.h"
#include "string_list.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HANG_SECONDS = 60, LARGEST_ALLOCATION = 32 << 20 };

static subject *running;

static void on_time_up(int signal_number) {
    (void)signal_number;
    mane_engine_cancel(running->engine, true);
}

void limit_time(subject *self, int milliseconds) {
    running = self;
    (void)sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_time_up, .sa_flags = SA_RESTART},
                    NULL);
    struct itimerval limit = {.it_value = {milliseconds / 1000, milliseconds % 1000 * 1000L}};
    (void)setitimer(ITIMER_REAL, &limit, NULL);
    mane_engine_cancel(self->engine, false);
}

/* While plugins load, a warning that names this one is a fault. Operators may warn as they like. */
static void on_message(void *user, mane_level level, const char *message) {
    subject *self = user;
    if (!self->engine && level == MANE_WARNING && strstr(message, self->asked->plugin)) {
        find_fault(self, "%s", message);
    }
}

static bool open_engine(subject *self) {
    const trial *asked = self->asked;
    string_list paths = {0};
    for (size_t i = 0; i < asked->given->plugins.count; i++) {
        append(&paths, asked->given->plugins.items[i]);
    }
    append(&paths, asked->plugin);
    char *cache = string_format("%s/cache", asked->folder);
    mane_engine_options wanted = {.struct_size = sizeof wanted,
                                  .threads = asked->threads ? asked->threads : 1,
                                  .memory_bytes =
                                      asked->starved ? 1 : 4 * (size_t)LARGEST_ALLOCATION,
                                  .plugin_paths = paths.items,
                                  .plugin_path_count = paths.count,
                                  .on_message = on_message,
                                  .user = self,
                                  .cache_folder = asked->cached ? cache : NULL};
    if (asked->simd) {
        (void)setenv("MANE_SIMD", asked->simd, 1);
    }
    self->engine = mane_engine_create(&wanted, &self->error);
    free(cache);
    free(paths.items);
    if (self->engine) {
        mane_engine_set_ordeal(self->engine,
                               &(mane_ordeal){sizeof(mane_ordeal),
                                              .largest_allocation = LARGEST_ALLOCATION,
                                              .fill = asked->fill, .chains = asked->chained});
    }
    return self->engine || find_fault(self, "%s", self->error.message);
}

static _Noreturn void be_child(const trial *asked, outcome *result) {
    subject self = {.asked = asked, .result = result};
    bool ready = open_engine(&self);
    if (ready && asked->op.name[0]) {
        self.op = mane_engine_find_operator(self.engine, asked->op.name, asked->op.version, NULL);
        ready = self.op ? load_fixture_graph(&self)
                        : find_fault(&self, "it is registered only at times");
    }
    if (ready) {
        asked->run(&self);
    }
    mane_graph_destroy(self.graph);
    mane_engine_destroy(self.engine);
    result->finished = true;
    _exit(0);
}

/* Returns the child's status, or -1 after killing one whose heartbeat stopped. */
static int watch(pid_t child, const outcome *shared) {
    int status = 0;
    unsigned heartbeat = 0;
    double alive_at = seconds_now();
    while (waitpid(child, &status, WNOHANG) == 0) {
        if (shared->heartbeat != heartbeat) {
            heartbeat = shared->heartbeat;
            alive_at = seconds_now();
        }
        if (seconds_now() - alive_at > HANG_SECONDS) {
            (void)kill(child, SIGKILL);
            (void)waitpid(child, &status, 0);
            return -1;
        }
        (void)usleep(1000);
    }
    return status;
}

void run_trial(const trial *asked, outcome *result) {
    *result = (outcome){0};
    subject onlooker = {.result = result};
    outcome *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    (void)fflush(NULL);
    pid_t child = shared == MAP_FAILED ? -1 : fork();
    if (child == 0) {
        be_child(asked, shared);
    }
    if (child < 0) {
        find_fault(&onlooker, "cannot start a process");
    } else {
        int status = watch(child, shared);
        memcpy(result, shared, sizeof *result);
        if (status != 0 || !result->finished) {
            find_fault(&onlooker, status < 0   ? "it hangs; long loops must poll mane_stopped()"
                                  : status > 0 ? "it crashed"
                                               : "it ended the process");
        }
    }
    if (shared != MAP_FAILED) {
        (void)munmap(shared, sizeof *shared);
    }
}
