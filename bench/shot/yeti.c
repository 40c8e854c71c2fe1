/* graphs/yeti.json, of a million strands. It is run up to each of several nodes, in a process of
 * its own, for the time and the peak memory so far. Then the stages of the final hair are timed on
 * one thread, where their times add up. */
#include "shots.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

enum { THREADS = 2, ALL_FRAMES = 48, FEW_FRAMES = 8 };

/* A node belongs to the first stage whose pattern matches its name. */
static const struct {
    const char *pattern, *name;
} STAGES[] = {
    {"soft", "soft collider"},
    {"body", "mapper"},
    {"groom/*", "grooming"},
    {"mane/sim", "mane: simulation"},
    {"mane/riding_*", "mane: riding the skin"},
    {"mane/dense", "mane: following, colliding"},
    {"fur/sim", "fur: simulation"},
    {"fur/riding_*", "fur: riding the skin"},
    {"fur/dense", "fur: following, colliding"},
    {"hair", "merging"},
    {"*", "reading and the rest"},
};

/* Seconds since the start. */
typedef struct lap {
    double wall, stages[MANE_COUNT(STAGES)];
} lap;

typedef struct trial {
    const char *node;
    int frames;
    uint32_t threads;
    /* The results. */
    lap first, last;
    double megabytes;
    size_t strands, points;
} trial;

typedef struct stopwatch {
    trial *run;
    mane_graph *graph;
    timing start;
} stopwatch;

static lap take_lap(const stopwatch *watch) {
    lap now = {.wall = bench_since(watch->start).wall};
    const mane_node_info *node = NULL;
    for (size_t i = 0; (node = mane_graph_node(watch->graph, i)); i++) {
        size_t stage = 0;
        while (fnmatch(STAGES[stage].pattern, node->name, 0) != 0) {
            stage++;
        }
        now.stages[stage] += node->preset ? 0 : node->stats->seconds;
    }
    return now;
}

static void watch_frame(void *user, size_t done, size_t total) {
    (void)total;
    stopwatch *watch = user;
    if (done == 1) {
        watch->run->first = take_lap(watch);
    }
}

static void count_hair(mane_graph *graph, trial *run) {
    const mane_value *hair = bench_evaluate(graph, "hair", 1);
    run->strands = mane_value_get(hair, "", "offsets")->count - 1;
    run->points = mane_value_get(hair, "point", "P")->count;
    mane_value_release(hair);
}

static void run_shot(void *data) {
    trial *run = data;
    const char *const overrides[] = {"alembic.bypass=false"};
    mane_graph_options options = {sizeof options, overrides, MANE_COUNT(overrides),
                                  .output_folder = bench_temporary("")};
    mane_error error = {0};
    stopwatch watch = {run, .start = bench_now()};
    mane_engine *engine = bench_engine(run->threads);
    watch.graph = mane_graph_load(engine, SOURCE_FOLDER "/graphs/yeti.json", &options, &error);
    if (!watch.graph) {
        bench_fail("%s", error.message);
    }
    bench_watch_pass(watch.graph, run->node, 1, run->frames, watch_frame, &watch);
    run->last = take_lap(&watch);
    run->megabytes = bench_peak_megabytes();
    if (strcmp(run->node, "hair") == 0) {
        count_hair(watch.graph, run);
    }
    mane_graph_destroy(watch.graph);
    mane_engine_destroy(engine);
    (void)remove(bench_temporary("yeti.abc"));
}

static double later_frame_seconds(const trial *run) {
    return (run->last.wall - run->first.wall) / (run->frames - 1);
}

static void print_row(const char *name, double first_seconds, double later_seconds) {
    printf("    %-36s %9.0f ms %9.1f ms", name, 1e3 * first_seconds, 1e3 * later_seconds);
}

static trial measure(const char *name, const char *node, int frames, uint32_t threads) {
    trial run = {node, frames, .threads = threads};
    bench_apart(run_shot, &run, sizeof run);
    print_row(name, run.first.wall, later_frame_seconds(&run));
    printf(" %7.0f MB\n", run.megabytes);
    return run;
}

static void print_stages(const trial *run) {
    for (size_t i = 0; i < MANE_COUNT(STAGES); i++) {
        double later = (run->last.stages[i] - run->first.stages[i]) / (run->frames - 1);
        print_row(STAGES[i].name, run->first.stages[i], later);
        printf(" %8.1f%%\n", 100 * later / later_frame_seconds(run));
    }
}

void time_yeti(void) {
    printf("\n%-40s %12s %12s %10s\n", "The yeti on two threads, up to", "first frame",
           "each later", "peak");
    measure("the resolved body", "body", ALL_FRAMES, THREADS);
    measure("the mane's simulated guides", "mane/sim", ALL_FRAMES, THREADS);
    measure("the fur's simulated guides", "fur/sim", ALL_FRAMES, THREADS);
    measure("the mane", "mane/dense", ALL_FRAMES, THREADS);
    measure("the fur", "fur/dense", ALL_FRAMES, THREADS);
    trial hair = measure("all the hair", "hair", ALL_FRAMES, THREADS);
    measure("check_shot", "check", ALL_FRAMES, THREADS);
    measure("the procedural's stage", "stage", ALL_FRAMES, THREADS);
    measure("Alembic, 8 frames", "alembic", FEW_FRAMES, THREADS);
    measure("cards, 8 frames", "game", FEW_FRAMES, THREADS);
    measure("pictures, 8 frames", "look", FEW_FRAMES, THREADS);

    printf("On one thread, and its stages\n");
    trial alone = measure("all the hair", "hair", ALL_FRAMES, 1);
    print_stages(&alone);

    double frame = later_frame_seconds(&hair);
    double copy = bench_memcpy_seconds(hair.points * 3 * sizeof(float));
    printf("%zu strands of %zu points in all: %.1f frames a second on two threads, and %.1f times "
           "the %.1f ms of a memcpy of the points\n",
           hair.strands, hair.points, 1 / frame, frame / copy, 1e3 * copy);
}
