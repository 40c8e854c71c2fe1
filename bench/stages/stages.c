/* Each stage of a groom by itself, in the shot of hair_shot.h; the arguments may name some.
 *
 * A stage is measured at 100,000 strands of 16 points and at ten times that, on two threads, and
 * then on one thread beside memcpy of the arrays that it writes. Its input passes through `select`,
 * so that no chain spares it the reading. Times are the node's own, with the check of its output.
 * Each measurement has a process to itself, whose peak memory includes the nodes upstream, and is
 * the best of three. */
#include "hair_shot.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { THREADS = 2, HAIRS = 100000, POINTS = 16, GROWTH = 10 };

/* After the first frames of a pass, buffers are recycled. */
enum { WARMING_FRAMES = 3, FRAMES = 8, RUNS = 3 };

typedef struct stage {
    const char *name, *op;
    const char *inputs; /* the first is the one whose arrays the output may share */
    const char *params;
} stage;

#define ON_HAIR "'hair': 'stored'"
#define WITH_CLUMPS ON_HAIR ", 'clumps': 'guides'"
#define TIED "'tie': [0, 0, -1], 'lift': 0.05, 'length': 2, 'arch': 1, 'radius': 0.15"

static const stage stages[] = {
    {"scatter", "scatter", "'mesh': 'skin'", "'count': %d"},
    {"scatter,relax", "scatter", "'mesh': 'skin'", "'count': %d, 'relax': 1"},
    {"grow", "grow", "'roots': 'roots'", "'point_count': 16"},
    {"attach", "attach", "'hair': 'still_hair', 'mesh': 'skin'", ""},
    {"transform", "transform", "'geometry': 'hair'", "'rotate': [10, 20, 30]"},
    {"adopt_guides", "adopt_guides", ON_HAIR ", 'guides': 'guides', 'rest_guides': 'stiff'", ""},
    {"adopt_guides,collide", "adopt_guides", ON_HAIR ", 'guides': 'guides', 'rest_guides': 'stiff'",
     "'collide_with_base_mesh': true, 'distance': 0.01"},
    {"clumping", "clumping", WITH_CLUMPS, ""},
    {"clumping,fine", "clumping", ON_HAIR, "'clump_radius': 0.02"},
    {"clumping,flat", "clumping", WITH_CLUMPS, "'flatness': 0.5"},
    {"comb", "comb", ON_HAIR, ""},
    {"comb,guided", "comb", ON_HAIR ", 'guides': 'guides'", ""},
    {"gravity", "gravity", ON_HAIR, "'force': 0.2"},
    {"frizz", "frizz", ON_HAIR, "'amount': 0.02, 'scale': 0.1"},
    {"curl", "curl", ON_HAIR, "'radius': 0.02, 'wavelength': 0.2"},
    {"detail", "detail", ON_HAIR, "'point_count': 16"},
    {"cut", "cut", ON_HAIR, "'softness': 0.05"},
    {"cut,plane", "cut", ON_HAIR, "'mode': 'plane', 'origin': [0, -1.2, 0]"},
    {"bend", "bend", ON_HAIR, "'lift': -30, 'turn_under': 60"},
    {"smooth", "smooth", "'hair': 'drooping'", "'distance': 0.1"},
    {"smooth,neighbours", "smooth", "'hair': 'drooping'", "'distance': 0.1, 'radius': 0.1"},
    {"gather", "gather", ON_HAIR, TIED},
    {"braid", "braid", ON_HAIR, TIED ", 'pitch': 9"},
    {"pick_guides", "pick_guides", "'hair': 'drooping'", ""},
    {"mirror", "mirror", "'geometry': 'still_hair', 'mesh': 'skin'", ""},
    {"transfer", "transfer", "'geometry': 'still_hair', 'mesh': 'skin'", "'distance': 0.005"},
    {"color", "color", ON_HAIR, "'source': 'melanin', 'variation': 0.5, 'tip_color': 1"},
    {"expression", "expression", "'geometry': 'stored'",
     "'name': 'x', 'expr': 'mix(0.5, 1, rand(id)) * smoothstep(root.y, 0, 1) + 0.2 * noise(root * "
     "3 + time)'"},
    {"expression,points", "expression", "'geometry': 'stored'",
     "'name': 'x', 'expr': 'mix(0.5, 1, rand(id)) * smoothstep(P.y, 0, 1) * sin(u * 9 + time)'"},
    {"oscillator", "oscillator", ON_HAIR, ""},
    {"resolve_collisions", "resolve_collisions", "'hair': 'drooping'", "'distance': 0.01"},
    {"mapper", "mesh_motion_mapper", "'driven': 'fine', 'guide': 'coarse'", ""},
    {"write", "write", "'geometry': 'hair'", "'path': 'hair.####.abc', 'velocities': 'none'"},
};

typedef struct trial {
    const stage *of;
    uint32_t threads;
    int hairs;
    /* The results. */
    double first, frame; /* seconds; the first frame includes binding */
    double megabytes;
    size_t output_bytes;
} trial;

/* The mapper has a triangle for every five strands, and five vertices for each strand. */
static hair_shot open_stage(const trial *run) {
    char params[256];
    char nodes[2048];
    (void)snprintf(params, sizeof params, run->of->params, run->hairs);
    (void)snprintf(
        nodes, sizeof nodes,
        "'rest': {'op': 'read_mesh', 'params': {'path': 'skin.0001.obj'}},"
        "'still_roots': {'op': 'scatter', 'inputs': {'mesh': 'rest'}, 'params': {'count': %d}},"
        "'still_hair': {'op': 'grow', 'inputs': {'roots': 'still_roots'},"
        "               'params': {'length': 0.5, 'point_count': %d}},"
        "'stored': {'op': 'select', 'inputs': {'geometry': 'hair'}},"
        "'bent': {'op': 'gravity', 'inputs': {'hair': 'hair'}, 'params': {'force': 0.5}},"
        "'drooping': {'op': 'select', 'inputs': {'geometry': 'bent'}},"
        "'flat': {'op': 'primitive', 'params': {'shape': 'plane', 'segments': %.0f}},"
        "'coarse': {'op': 'transform', 'inputs': {'geometry': 'flat'},"
        "           'params': {'rotate': {'keys': [[1, [0, 0, 0]], [99, [70, 300, 0]]]}}},"
        "'fine': {'op': 'primitive',"
        "         'params': {'shape': 'plane', 'center': [0, 0.01, 0], 'segments': %.0f}},"
        "'stage': {'op': '%s', 'inputs': {%s}, 'params': {%s}}",
        run->hairs, POINTS, sqrt(run->hairs / 10.0), sqrt(5.0 * run->hairs), run->of->op,
        run->of->inputs, params);
    return open_hair_shot(run->threads, run->hairs, POINTS, nodes);
}

typedef struct stopwatch {
    const mane_node_stats *stats;
    double totals[FRAMES + 1]; /* before the first frame, and after each */
    size_t file_bytes;
} stopwatch;

/* Files are removed as they come. Gigabytes of them would measure the machine, not the writer. */
static void note_frame(void *user, size_t done, size_t total) {
    (void)total;
    stopwatch *watch = user;
    watch->totals[done] = watch->stats->seconds;
    char name[32];
    (void)snprintf(name, sizeof name, "hair.%04d.abc", (int)done);
    struct stat file;
    if (stat(bench_temporary(name), &file) == 0) {
        watch->file_bytes = (size_t)file.st_size;
        (void)remove(bench_temporary(name));
    }
}

static void time_frames(mane_graph *graph, trial *run) {
    stopwatch watch = {.stats = mane_graph_find_node(graph, "stage")->stats};
    bench_watch_pass(graph, "stage", 1, FRAMES, note_frame, &watch);
    timing frames[FRAMES] = {0};
    for (int i = 0; i < FRAMES; i++) {
        frames[i].wall = watch.totals[i + 1] - watch.totals[i];
    }
    run->first = frames[0].wall;
    run->frame = bench_median(frames + WARMING_FRAMES, FRAMES - WARMING_FRAMES).wall;
    run->output_bytes = watch.file_bytes;
}

static bool holds_array(const mane_value *value, const mane_array *array) {
    const mane_attribute *attribute = NULL;
    for (size_t i = 0; (attribute = mane_value_attribute(value, i)); i++) {
        if (attribute->array->data == array->data) {
            return true;
        }
    }
    return false;
}

/* The size of the arrays that a frame shares with neither its input nor another frame. */
static size_t bytes_computed(mane_graph *graph, const stage *of) {
    char input_name[64] = "";
    (void)sscanf(of->inputs, "'%*[^']': '%63[^']", input_name);
    const mane_value *input = bench_evaluate(graph, input_name, 2);
    const mane_value *output = bench_evaluate(graph, "stage", 2);
    const mane_value *other = bench_evaluate(graph, "stage", 3);
    size_t bytes = 0;
    const mane_attribute *attribute = NULL;
    for (size_t i = 0; (attribute = mane_value_attribute(output, i)); i++) {
        const mane_array *array = attribute->array;
        bool shared = holds_array(input, array) || holds_array(other, array);
        bytes += shared ? 0 : array->count * mane_element_size(array);
    }
    mane_value_release(input);
    mane_value_release(output);
    mane_value_release(other);
    return bytes;
}

static void measure(void *data) {
    trial *run = data;
    hair_shot open = open_stage(run);
    time_frames(open.graph, run);
    run->megabytes = bench_peak_megabytes();
    if (run->output_bytes == 0 && run->threads == 1) {
        run->output_bytes = bytes_computed(open.graph, run->of);
    }
    close_hair_shot(open);
}

static trial best_of_runs(const stage *of, uint32_t threads, int hairs) {
    trial best = {.first = INFINITY, .frame = INFINITY};
    for (int i = 0; i < RUNS; i++) {
        trial run = {.of = of, .threads = threads, .hairs = hairs};
        bench_apart(measure, &run, sizeof run);
        run.first = fmin(run.first, best.first);
        run.frame = fmin(run.frame, best.frame);
        best = run;
    }
    return best;
}

static void report(const stage *of) {
    trial small = best_of_runs(of, THREADS, HAIRS);
    trial large = best_of_runs(of, THREADS, GROWTH * HAIRS);
    trial single = best_of_runs(of, 1, HAIRS);
    printf("%-18s %8.1f %5.1fx %8.2f %5.1fx %6.0f %5.1fx %8.2f %7.1f %6.1fx\n", of->name,
           1e3 * small.first, large.first / small.first, 1e3 * small.frame,
           large.frame / small.frame, small.megabytes, large.megabytes / small.megabytes,
           1e3 * single.frame, (double)single.output_bytes / 1e6,
           single.frame / bench_memcpy_seconds(single.output_bytes));
}

static const stage *find_stage(const char *name) {
    for (size_t i = 0; i < MANE_COUNT(stages); i++) {
        if (strcmp(stages[i].name, name) == 0) {
            return &stages[i];
        }
    }
    bench_fail("there is no stage named %s; a run without arguments shows them all", name);
}

int main(int argc, char **argv) {
    write_hair_shot(FRAMES);
    printf("Mane %s, %d threads, %d strands of %d points; \"10x\" is the ratio at ten times as "
           "many\n",
           mane_version(), THREADS, HAIRS, POINTS);
    printf("%-18s %15s %15s %13s %24s\n", "", "First frame", "Later frames", "Peak memory",
           "A frame on one thread");
    printf("%-18s %8s %6s %8s %6s %6s %6s %8s %7s %7s\n", "Stage", "ms", "10x", "ms", "10x", "MB",
           "10x", "ms", "MB out", "memcpy");
    for (size_t i = 0; argc == 1 && i < MANE_COUNT(stages); i++) {
        report(&stages[i]);
    }
    for (int i = 1; i < argc; i++) {
        report(find_stage(argv[i]));
    }
    return 0;
}
