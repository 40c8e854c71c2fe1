#include "bench.h"
#include "folders.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static char temporary_folder[PATH_MAX / 2];

void bench_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(stderr, format, arguments);
    va_end(arguments);
    (void)fputc('\n', stderr);
    exit(EXIT_FAILURE);
}

bool bench_has_argument(int argc, char **argv, const char *word) {
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], word) == 0) {
            return true;
        }
    }
    return false;
}

bool bench_find_fox(char *path) {
    const char *folder = getenv("MANE_TEST_DATA");
    char given[PATH_MAX];
    (void)snprintf(given, sizeof given, "%s/gltf/Fox.glb",
                   folder ? folder : BENCH_FOLDER "/../../shared/data");
    if (!realpath(given, path)) {
        printf("Skipped: there is no %s. Set MANE_TEST_DATA to the data's folder.\n", given);
        return false;
    }
    return true;
}

static double seconds_of(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

timing bench_now(void) {
    return (timing){seconds_of(CLOCK_MONOTONIC), seconds_of(CLOCK_PROCESS_CPUTIME_ID)};
}

timing bench_since(timing start) {
    timing now = bench_now();
    return (timing){now.wall - start.wall, now.cpu - start.cpu};
}

static int by_wall(const void *a, const void *b) {
    double difference = ((const timing *)a)->wall - ((const timing *)b)->wall;
    return (difference > 0) - (difference < 0);
}

static int by_cpu(const void *a, const void *b) {
    double difference = ((const timing *)a)->cpu - ((const timing *)b)->cpu;
    return (difference > 0) - (difference < 0);
}

timing bench_median(timing *samples, size_t count) {
    qsort(samples, count, sizeof *samples, by_wall);
    double wall = (samples[(count - 1) / 2].wall + samples[count / 2].wall) / 2;
    qsort(samples, count, sizeof *samples, by_cpu);
    return (timing){wall, (samples[(count - 1) / 2].cpu + samples[count / 2].cpu) / 2};
}

double bench_peak_megabytes(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (double)usage.ru_maxrss / 1024;
}

double bench_memcpy_seconds(size_t size) {
    enum { COPIES = 8, BEYOND_CACHES = 256 << 20 };
    size_t half = COPIES * size + BEYOND_CACHES / 2;
    char *memory = malloc(2 * half);
    if (!memory) {
        bench_fail("out of memory");
    }
    memset(memory, 1, 2 * half);
    void *(*volatile copy)(void *, const void *, size_t) = memcpy;
    timing copies[COPIES];
    for (size_t i = 0; i < COPIES; i++) {
        timing start = bench_now();
        copy(memory + i * size, memory + half + i * size, size);
        copies[i] = bench_since(start);
    }
    free(memory);
    return bench_median(copies, COPIES).wall;
}

program_run bench_program(const char *const *command, const char *output) {
    (void)fflush(stdout);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (output) {
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output,
                                         O_WRONLY | O_CREAT | O_TRUNC, 0600);
    }
    timing start = bench_now();
    pid_t child = 0;
    int failure = posix_spawnp(&child, command[0], &actions, NULL, (char *const *)command, environ);
    posix_spawn_file_actions_destroy(&actions);
    int status = 0;
    struct rusage usage;
    if (failure || wait4(child, &status, 0, &usage) != child) {
        bench_fail("cannot run %s: %s", command[0], strerror(failure ? failure : errno));
    }
    return (program_run){WIFEXITED(status) ? WEXITSTATUS(status) : -1, bench_since(start).wall,
                         (double)usage.ru_maxrss / 1024};
}

void bench_apart(void (*work)(void *data), void *data, size_t size) {
    bench_temporary(""); /* one folder for both */
    (void)fflush(stdout);
    void *shared = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t child = shared == MAP_FAILED ? -1 : fork();
    if (child == 0) {
        work(data);
        memcpy(shared, data, size);
        _exit(0);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child || status != 0) {
        bench_fail("a measurement failed");
    }
    memcpy(data, shared, size);
    munmap(shared, size);
}

static void remove_temporary_folder(void) {
    remove_tree(temporary_folder);
}

const char *bench_temporary(const char *name) {
    static char path[PATH_MAX];
    if (temporary_folder[0] == '\0') {
        const char *parent = getenv("TMPDIR");
        (void)snprintf(temporary_folder, sizeof temporary_folder, "%s/mane-bench-XXXXXX",
                       parent ? parent : "/tmp");
        if (!mkdtemp(temporary_folder) || atexit(remove_temporary_folder) != 0) {
            bench_fail("cannot make %s: %s", temporary_folder, strerror(errno));
        }
    }
    (void)snprintf(path, sizeof path, "%s/%s", temporary_folder, name);
    return path;
}

mane_engine *bench_engine(uint32_t threads) {
    mane_error error = {0};
    mane_engine_options options = {.struct_size = sizeof options, .threads = threads};
    mane_engine *engine = mane_engine_create(&options, &error);
    if (!engine) {
        bench_fail("%s", error.message);
    }
    return engine;
}

static char *format_graph(const char *format, va_list arguments) {
    char *text = NULL;
    if (vasprintf(&text, format, arguments) < 0) {
        bench_fail("out of memory");
    }
    for (char *quote = text; (quote = strchr(quote, '\''));) {
        *quote = '"';
    }
    return text;
}

const char *bench_text(const char *format, ...) {
    static char *text;
    free(text);
    va_list arguments;
    va_start(arguments, format);
    text = format_graph(format, arguments);
    va_end(arguments);
    return text;
}

mane_graph *bench_graph(mane_engine *engine, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = format_graph(format, arguments);
    va_end(arguments);
    mane_error error = {0};
    const char *path = bench_temporary("graph.json");
    mane_graph_options options = {sizeof options, .output_folder = temporary_folder};
    mane_graph *graph = mane_graph_parse(engine, text, strlen(text), path, &options, &error);
    free(text);
    if (!graph) {
        bench_fail("%s", error.message);
    }
    return graph;
}

const mane_value *bench_evaluate(mane_graph *graph, const char *output, double frame) {
    mane_error error = {0};
    const mane_value *value = mane_graph_evaluate(graph, output, frame, &error);
    if (!value) {
        bench_fail("%s", error.message);
    }
    return value;
}

timing bench_frames(mane_graph *graph, const char *output, int first, int count) {
    timing start = bench_now();
    for (int frame = first; frame < first + count; frame++) {
        mane_value_release(bench_evaluate(graph, output, frame));
    }
    timing total = bench_since(start);
    return (timing){total.wall / count, total.cpu / count};
}

timing bench_pass(mane_graph *graph, const char *output, int first, int count) {
    return bench_watch_pass(graph, output, first, count, NULL, NULL);
}

timing bench_watch_pass(mane_graph *graph, const char *output, int first, int count,
                        void (*watch)(void *user, size_t done, size_t total), void *user) {
    double *frames = calloc((size_t)count, sizeof *frames);
    if (!frames) {
        bench_fail("out of memory");
    }
    for (int i = 0; i < count; i++) {
        frames[i] = first + i;
    }
    mane_run_options options = {sizeof options, &output, 1,    frames,
                                (size_t)count,  watch,   user, .one_pass = true};
    mane_error error = {0};
    timing start = bench_now();
    if (mane_graph_run(graph, &options, &error) != MANE_OK) {
        bench_fail("%s", error.message);
    }
    timing total = bench_since(start);
    free(frames);
    return (timing){total.wall / count, total.cpu / count};
}

void bench_compare(const char *work, timing ours, const char *peer_name, timing peer) {
    printf("%-34s Mane %9.2f ms (CPU %9.2f)", work, ours.wall * 1e3, ours.cpu * 1e3);
    if (peer.wall > 0) {
        printf("   %s %9.2f ms (CPU %9.2f)   %6.2fx (CPU %.2fx)", peer_name, peer.wall * 1e3,
               peer.cpu * 1e3, peer.wall / ours.wall, peer.cpu / ours.cpu);
    }
    printf("\n");
    (void)fflush(stdout);
}
