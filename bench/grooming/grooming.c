/* Dense hair on a deforming sphere. Each frame scatters and grows it, has it follow 1,000 drooping
 * guides, and clumps it to them. The parts, of which the arguments may name some:
 *
 *   frame      100,000 hairs of 17 points beside Blender's clumped particle children, and on one
 *              thread. Neither side's time includes reading, drawing or export.
 *   operators  each operator alone on that hair, beside memcpy of the points.
 *   million    1,000,000 hairs of 16 points for 200 frames: time and memory.
 *
 * `--alone` leaves Blender out. */
#include "bench.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define THREADS 2
#define HAIRS 100000
#define MILLION 1000000
#define SHOT_FRAMES 200
#define RUNS 3

#define TIMED_FRAMES 48

/* Enough frames to fill the cache, after which buffers are recycled. */
#define FILLING_FRAMES 30

/* Blender's UV sphere. */
#define SEGMENTS 64
#define RINGS 32

/* Radius 1, and the same waves as the peer's shape key, going to and fro. */
static void write_skin(int frame) {
    char name[32];
    (void)snprintf(name, sizeof name, "skin.%04d.obj", frame);
    FILE *file = fopen(bench_temporary(name), "we");
    if (!file) {
        bench_fail("cannot write %s", bench_temporary(name));
    }
    double wave = 0.2 * sin(0.15 * (frame - 1));
    for (int ring = 0; ring <= RINGS; ring++) {
        for (int segment = 0; segment < SEGMENTS; segment++) {
            double radius = sin(M_PI * ring / RINGS);
            double x = radius * cos(2 * M_PI * segment / SEGMENTS);
            double y = radius * sin(2 * M_PI * segment / SEGMENTS);
            double z = cos(M_PI * ring / RINGS);
            (void)fprintf(file, "v %.7f %.7f %.7f\n", x + wave * sin(2 * y), y + wave * sin(2 * z),
                          z + wave * sin(2 * x));
        }
    }
    for (int i = 0; i < RINGS * SEGMENTS; i++) {
        int next = i - i % SEGMENTS + (i + 1) % SEGMENTS;
        (void)fprintf(file, "f %d %d %d %d\n", i + 1, i + SEGMENTS + 1, next + SEGMENTS + 1,
                      next + 1);
    }
    if (fclose(file) != 0) {
        bench_fail("cannot write %s", bench_temporary(name));
    }
}

typedef struct shot {
    mane_engine *engine;
    mane_graph *graph;
} shot;

/* `node` is what follows "op" in one more node, named "extra". */
static shot open_shot(uint32_t threads, int hairs, int points, const char *node) {
    mane_engine *engine = bench_engine(threads);
    mane_graph *graph = bench_graph(
        engine,
        "{'mane': 1, 'scene': {'frames': [1, %d]}, 'nodes': {"
        "'skin': {'op': 'read_mesh', 'params': {'path': 'skin.####.obj'}},"
        "'few': {'op': 'scatter', 'inputs': {'mesh': 'skin'}, 'params': {'count': 1000, 'seed': "
        "1}},"
        "'stiff': {'op': 'grow', 'inputs': {'roots': 'few'}, 'params': {'length': 0.5, "
        "'point_count': 16}},"
        "'guides': {'op': 'gravity', 'inputs': {'hair': 'stiff'}, 'params': {'force': 0.2}},"
        "'roots': {'op': 'scatter', 'inputs': {'mesh': 'skin'}, 'params': {'count': %d}},"
        "'hair': {'op': 'grow', 'inputs': {'roots': 'roots'}, 'params': {'length': 0.5, "
        "'point_count': %d}},"
        "'moving': {'op': 'adopt_guides', 'inputs': {'hair': 'hair', 'guides': 'guides', "
        "'rest_guides': 'stiff'}},"
        "'clumped': {'op': 'clumping', 'inputs': {'hair': 'moving', 'clumps': 'guides'}, 'params': "
        "{'weight': 0.7}},"
        "'extra': {'op': %s}}}",
        SHOT_FRAMES, hairs, points, node ? node : "'primitive'");
    bench_frames(graph, "skin", 1, 1 + TIMED_FRAMES);
    return (shot){engine, graph};
}

static void close_shot(shot open) {
    mane_graph_destroy(open.graph);
    mane_engine_destroy(open.engine);
}

typedef struct shot_times {
    timing bind, frame;
} shot_times;

static shot_times time_shot(uint32_t threads, int points) {
    timing binds[RUNS];
    timing frames[RUNS];
    for (int run = 0; run < RUNS; run++) {
        shot open = open_shot(threads, HAIRS, points, NULL);
        binds[run] = bench_frames(open.graph, "clumped", 1, 1);
        frames[run] = bench_pass(open.graph, "clumped", 2, TIMED_FRAMES);
        close_shot(open);
    }
    return (shot_times){bench_median(binds, RUNS), bench_median(frames, RUNS)};
}

static void compare_frame(bool alone) {
    shot_times ours = time_shot(THREADS, 17);
    blender_result *peer =
        alone ? NULL : blender_run("grooming/particle_children.py", THREADS, NULL);
    const char *peer_name = "Particle children";
    bench_compare("Grooming, bind", ours.bind, peer_name, blender_timing(peer, "bind"));
    bench_compare("Grooming, a frame", ours.frame, peer_name, blender_timing(peer, "frame"));
    bench_compare("Grooming, two threads", ours.frame, "One thread", time_shot(1, 17).frame);
    blender_free(peer);
}

static timing time_memcpy(size_t size) {
    enum { BUFFERS = 8 }; /* together larger than the processor's caches */
    char *memory = malloc(BUFFERS * size);
    if (!memory) {
        bench_fail("out of memory");
    }
    memset(memory, 1, BUFFERS * size);
    void *(*volatile copy)(void *, const void *, size_t) = memcpy;
    timing copies[BUFFERS];
    for (size_t i = 0; i < BUFFERS; i++) {
        timing start = bench_now();
        copy(memory + i * size, memory + (i + BUFFERS / 2) % BUFFERS * size, size);
        copies[i] = bench_since(start);
    }
    free(memory);
    return bench_median(copies, BUFFERS);
}

static const struct {
    const char *name, *node;
} operators[] = {
    {"grow", "'grow', 'inputs': {'roots': 'roots'}, 'params': {'point_count': 17}"},
    {"adopt_guides", "'adopt_guides', 'inputs': {'hair': 'hair', 'guides': 'guides'}"},
    {"clumping", "'clumping', 'inputs': {'hair': 'hair', 'clumps': 'guides'}"},
    {"clumping, fine", "'clumping', 'inputs': {'hair': 'hair'}, 'params': {'clump_radius': 0.02}"},
    {"clumping, flat",
     "'clumping', 'inputs': {'hair': 'hair', 'clumps': 'guides'}, 'params': {'flatness': 0.5}"},
    {"comb", "'comb', 'inputs': {'hair': 'hair'}"},
    {"comb, guided", "'comb', 'inputs': {'hair': 'hair', 'guides': 'guides'}"},
    {"gravity", "'gravity', 'inputs': {'hair': 'hair'}"},
    {"frizz", "'frizz', 'inputs': {'hair': 'hair'}"},
    {"curl", "'curl', 'inputs': {'hair': 'hair'}"},
    {"detail", "'detail', 'inputs': {'hair': 'hair'}, 'params': {'point_count': 17}"},
    {"oscillator", "'oscillator', 'inputs': {'hair': 'hair'}"},
    {"resolve_collisions",
     "'resolve_collisions', 'inputs': {'hair': 'hair'}, 'params': {'distance': 0.01}"},
};

/* On one thread, like the copy, and with the inputs cached beforehand. */
static void compare_operators(void) {
    enum { FRAMES = 5 };
    timing copy = time_memcpy((size_t)HAIRS * 17 * 3 * sizeof(float));
    for (size_t i = 0; i < MANE_COUNT(operators); i++) {
        shot open = open_shot(1, HAIRS, 17, operators[i].node);
        bench_frames(open.graph, "clumped", 1 + FRAMES, FILLING_FRAMES);
        timing frames[FRAMES];
        for (int frame = 0; frame < FRAMES; frame++) {
            bench_frames(open.graph, "guides", 1 + frame, 1);
            bench_frames(open.graph, "hair", 1 + frame, 1);
            frames[frame] = bench_frames(open.graph, "extra", 1 + frame, 1);
        }
        bench_compare(operators[i].name, bench_median(frames, FRAMES), "memcpy", copy);
        close_shot(open);
    }
}

static void measure_million(void) {
    enum { EARLY = 20 };
    timing tenth = time_shot(THREADS, 16).frame;
    shot open = open_shot(THREADS, MILLION, 16, NULL);
    bench_pass(open.graph, "clumped", 1, EARLY);
    double early_peak = bench_peak_megabytes();
    timing frame = bench_pass(open.graph, "clumped", 1 + EARLY, SHOT_FRAMES - EARLY);
    printf("1,000,000 hairs: %.1f ms a frame, %.1f times that of 100,000 (CPU: %.1f times)\n",
           1e3 * frame.wall, frame.wall / tenth.wall, frame.cpu / tenth.cpu);
    printf("Peak memory: %.0f MB after %d frames, %.0f MB after %d\n", early_peak, EARLY,
           bench_peak_megabytes(), SHOT_FRAMES);
    close_shot(open);
}

int main(int argc, char **argv) {
    enum { FRAME, OPERATORS, LARGE, ALONE, WORD_COUNT };
    const char *const words[WORD_COUNT] = {"frame", "operators", "million", "--alone"};
    bool given[WORD_COUNT] = {false};
    for (int i = 1; i < argc; i++) {
        size_t word = 0;
        while (word < WORD_COUNT && strcmp(argv[i], words[word]) != 0) {
            word++;
        }
        if (word == WORD_COUNT) {
            bench_fail("usage: %s [--alone] [frame] [operators] [million]", argv[0]);
        }
        given[word] = true;
    }
    bool all = !given[FRAME] && !given[OPERATORS] && !given[LARGE];
    for (int frame = 1; frame <= SHOT_FRAMES; frame++) {
        write_skin(frame);
    }
    printf("Mane %s, %d threads\n", mane_version(), THREADS);
    if (all || given[FRAME]) {
        compare_frame(given[ALONE]);
    }
    if (all || given[OPERATORS]) {
        compare_operators();
    }
    if (all || given[LARGE]) {
        measure_million();
    }
    return 0;
}
