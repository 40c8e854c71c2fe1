/* `write` on 100,000 moving strands of 16 points, beside plain writes of as many bytes to the same
 * folder. Mane's time is the sink's own, measuring the velocities included. Then the peak memory of
 * a short shot and of a long one, each in a process of its own. */
#include "bench.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FRAMES = 12, LONG_FRAMES = 48, RUNS = 5, THREADS = 2, BLOCK = 100000 * 16 * 12 };

/* Returns the sink's seconds, and the size of the file, which is removed. */
static double write_hair(const char *name, int frames, size_t *size) {
    char path[4096];
    (void)snprintf(path, sizeof path, "%s", bench_temporary(name));
    mane_engine_options options = {sizeof options, .threads = THREADS, .memory_bytes = 128 << 20};
    mane_engine *engine = mane_engine_create(&options, NULL);
    mane_graph *graph = bench_graph(
        engine,
        "{'mane': 1, 'scene': {'frames': [1, %d]}, 'nodes': {'ball': {'op': 'primitive'},"
        "'roots': {'op': 'scatter', 'inputs': {'mesh': 'ball'}, 'params': {'count': 100000}},"
        "'hair': {'op': 'grow', 'inputs': {'roots': 'roots'}, 'params': {'point_count': 16}},"
        "'turn': {'op': 'transform', 'inputs': {'geometry': 'hair'},"
        "         'params': {'rotate': {'keys': [[1, [0, 0, 0]], [100, [70, 300, 0]]]}}},"
        "'out': {'op': 'write', 'inputs': {'geometry': 'turn'}, 'params': {'path': '%s'}}}}",
        frames, path);
    mane_error error = {0};
    struct stat status;
    if (mane_graph_run(graph, NULL, &error) != MANE_OK || stat(path, &status) != 0) {
        bench_fail("%s", error.message ? error.message : "nothing was written");
    }
    unlink(path);
    *size = (size_t)status.st_size;
    double seconds = mane_graph_find_node(graph, "out")->stats->seconds;
    mane_graph_destroy(graph);
    mane_engine_destroy(engine);
    return seconds;
}

static double write_raw(size_t size) {
    static char block[BLOCK];
    memset(block, 1, sizeof block);
    timing start = bench_now();
    int file = open(bench_temporary("raw"), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    for (size_t left = size; left > 0;) {
        ssize_t wrote = write(file, block, left < sizeof block ? left : sizeof block);
        if (wrote <= 0) {
            bench_fail("cannot write %s", bench_temporary("raw"));
        }
        left -= (size_t)wrote;
    }
    close(file);
    double seconds = bench_since(start).wall;
    unlink(bench_temporary("raw"));
    return seconds;
}

static void compare(const char *name, int frames, int runs) {
    timing ours[RUNS] = {0};
    timing raw[RUNS] = {0};
    size_t size = 0;
    for (int run = 0; run < runs; run++) {
        ours[run].wall = write_hair(name, frames, &size) / frames;
        raw[run].wall = write_raw(size) / frames;
    }
    double our_seconds = bench_median(ours, (size_t)runs).wall;
    double raw_seconds = bench_median(raw, (size_t)runs).wall;
    printf("%-10s %6.1f MB a frame in %7.1f ms; raw bytes %6.1f ms; %.2f times as long\n", name,
           (double)size / frames / 1e6, 1e3 * our_seconds, 1e3 * raw_seconds,
           our_seconds / raw_seconds);
}

typedef struct memory_trial {
    const char *name;
    int frames;
    double peak;
} memory_trial;

static void measure_peak(void *data) {
    memory_trial *trial = data;
    size_t size = 0;
    write_hair(trial->name, trial->frames, &size);
    trial->peak = bench_peak_megabytes();
}

static void print_peak(const char *name, int frames) {
    memory_trial trial = {name, frames, 0};
    bench_apart(measure_peak, &trial, sizeof trial);
    printf("%-10s %2d frames: peak memory %.0f MB\n", name, frames, trial.peak);
}

int main(void) {
    print_peak("hair.abc", FRAMES);
    print_peak("hair.abc", LONG_FRAMES);
    compare("hair.abc", FRAMES, RUNS);
    compare("hair.usda", 4, 3);
    return 0;
}
