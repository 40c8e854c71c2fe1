/* moov_physics beside its peers. Arguments choose the parts, by default all:
 *
 *     ropes     workload W on one thread, beside Bullet's ropes
 *     head      hair falling onto a swaying head on two threads, beside Blender's hair dynamics
 *     scaling   the same with ten such heads, and with one thread
 *     meshes    the head with far colliders, collide_segments or prevent_crossing, against without
 *
 * `--alone` leaves the peers out. */
#include "head_shot.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define RUNS 3
#define FAR_COLLIDERS 1000

#define QUOTE(number) #number
#define TEXT(number) QUOTE(number)

#define SEGMENTS "'collide_segments': true,"
#define HAIR_CONTACT "'collide_with_hair': true,"

typedef struct measured {
    timing frame;
    double stretch, tip_height; /* means over the strands, after the last frame */
} measured;

static mane_graph *load_ropes(mane_engine *engine, const char *params) {
    return bench_graph(
        engine,
        "{'mane': 1, 'nodes': {"
        "'hair': {'op': 'read_curves', 'params': {'path': 'hair.obj'}},"
        "'sim': {'op': 'moov_physics', 'inputs': {'hair': 'hair'}, 'params': {%s 'drag': 0}}}}",
        params);
}

static mane_graph *load_among(mane_engine *engine, const char *params, const char *nodes,
                              const char *colliders) {
    return bench_graph(engine, "%s", head_shot_text(params, nodes, colliders));
}

static mane_graph *load_heads(mane_engine *engine, const char *params) {
    return load_among(engine, params, "", "'heads'");
}

/* Small balls that ride past, on a ring of two to three metres about the head. */
static mane_graph *load_far(mane_engine *engine, const char *params, bool merged) {
    static char names[16 * FAR_COLLIDERS];
    static char nodes[256 * FAR_COLLIDERS];
    size_t named = (size_t)snprintf(names, sizeof names, "'heads'");
    size_t used = 0;
    for (int i = 0; i < FAR_COLLIDERS; i++) {
        double radius = 200 + 100.0 * i / FAR_COLLIDERS;
        double x = radius * cos(i * GOLDEN_ANGLE);
        double z = radius * sin(i * GOLDEN_ANGLE);
        named += (size_t)snprintf(names + named, sizeof names - named, ", 'far%d'", i);
        used += (size_t)snprintf(
            nodes + used, sizeof nodes - used,
            "'far%d': {'op': 'transform', 'inputs': {'geometry': 'ball'}, 'params': {'translate': "
            "{'keys': [[1, [%.1f, 0, %.1f]], [25, [%.1f, %d, %.1f]]]}}},",
            i, x, z, x, i % 100, z);
    }
    (void)snprintf(nodes + used, sizeof nodes - used,
                   "'ball': {'op': 'primitive', 'params': {'size': 2, 'segments': 8}},"
                   "'all': {'op': 'merge', 'inputs': {'geometry': [%s]}},",
                   names);
    return load_among(engine, params, nodes, merged ? "'all'" : names);
}

static mane_graph *load_far_listed(mane_engine *engine, const char *params) {
    return load_far(engine, params, false);
}

static mane_graph *load_far_merged(mane_engine *engine, const char *params) {
    return load_far(engine, params, true);
}

static void measure_hair(const mane_value *hair, measured *out) {
    const mane_array *points = mane_value_get(hair, "point", "P");
    const float *strain = mane_value_get(hair, "point", "strain")->data;
    double strands = (double)points->count / W_POINTS;
    for (size_t i = 0; i < points->count; i++) {
        out->stretch += strain[i] / (strands * (W_POINTS - 1));
        if (i % W_POINTS == W_POINTS - 1) {
            out->tip_height += ((const float *)points->data)[3 * i + 1] / strands;
        }
    }
}

typedef mane_graph *load_fn(mane_engine *engine, const char *params);

static measured run_once(load_fn *load, const char *params, uint32_t threads, int frames) {
    mane_engine *engine = bench_engine(threads);
    mane_graph *graph = load(engine, params);
    bench_frames(graph, "sim", 1, 1);
    measured result = {.frame = bench_pass(graph, "sim", 2, frames)};
    const mane_value *hair = bench_evaluate(graph, "sim", 1 + frames);
    measure_hair(hair, &result);
    mane_value_release(hair);
    mane_graph_destroy(graph);
    mane_engine_destroy(engine);
    return result;
}

/* Mane runs before its peer and after it, since a shared machine's speed drifts meanwhile. */
typedef struct trial {
    load_fn *load;
    const char *params;
    uint32_t threads;
    int frames;
    size_t count;
    timing times[(size_t)2 * RUNS];
} trial;

/* Returns the median of all its runs so far. */
static measured run(trial *work) {
    measured result = {0};
    for (int i = 0; i < RUNS; i++) {
        result = run_once(work->load, work->params, work->threads, work->frames);
        work->times[work->count++] = result.frame;
    }
    result.frame = bench_median(work->times, work->count);
    return result;
}

static measured run_bullet(void) {
    measured result = {0};
#ifdef HAVE_BULLET
    bullet_ropes *ropes = make_bullet_ropes();
    timing start = bench_now();
    for (int frame = 0; frame < W_FRAMES; frame++) {
        advance_bullet_ropes(ropes);
    }
    timing spent = bench_since(start);
    result = (measured){{spent.wall / W_FRAMES, spent.cpu / W_FRAMES},
                        .stretch = free_bullet_ropes(ropes)};
#else
    puts("Built without Bullet: install libbullet-dev and configure again.");
#endif
    return result;
}

static void compare_ropes(bool alone) {
    write_ropes();
    trial trials[] = {{load_ropes, "", 1, .frames = W_FRAMES},
                      {load_ropes, DIRECT, 1, .frames = W_FRAMES}};
    run(&trials[0]);
    run(&trials[1]);
    measured peer = alone ? (measured){0} : run_bullet();
    measured direct = run(&trials[1]);
    measured iterative = run(&trials[0]);
    bench_compare("Workload W, iterative", iterative.frame, "Bullet ropes", peer.frame);
    bench_compare("Workload W, direct", direct.frame, "Bullet ropes", peer.frame);
    printf("  direct costs %.2f of iterative; stretch: iterative %.2g%%, direct %.2g%%, Bullet "
           "%.2g%%\n",
           direct.frame.cpu / iterative.frame.cpu, 100 * iterative.stretch, 100 * direct.stretch,
           100 * peer.stretch);
}

static void compare_head(bool alone) {
    write_heads(1);
    trial trials[] = {{load_heads, DIRECT, 2, .frames = HEAD_FRAMES},
                      {load_heads, DIRECT COUPLED, 2, .frames = HEAD_FRAMES}};
    run(&trials[1]);
    run(&trials[0]);
    const char *const arguments[] = {TEXT(W_STRANDS), TEXT(W_POINTS), TEXT(HEAD_FRAMES), NULL};
    blender_result *peer = alone ? NULL : blender_run("solver/hair_dynamics.py", 2, arguments);
    measured apart = run(&trials[0]);
    measured coupled = run(&trials[1]);
    bench_compare("Swaying head", apart.frame, "Hair dynamics", blender_timing(peer, "frame"));
    bench_compare("With hair contact, cohesion", coupled.frame, "Hair dynamics",
                  blender_timing(peer, "frame"));
    printf(
        "  tips end at %.1f and %.1f cm, Blender's at %.1f cm; %.0f guides would run at 24 fps\n",
        apart.tip_height, coupled.tip_height, blender_number(peer, "tip_height_cm"),
        W_STRANDS / (24 * apart.frame.wall));
    blender_free(peer);
}

/* The three take turns, so that a change in the machine's speed falls on all alike. */
static void compare_scaling(const char *work, const char *params) {
    double one_thread = 0;
    double one_head = 0;
    double ten_heads = 0;
    for (int round = 0; round < RUNS; round++) {
        write_heads(1);
        for (int turn = 0; turn < 2; turn++) {
            one_thread += run_once(load_heads, params, 1, HEAD_FRAMES).frame.wall / 2;
            one_head += run_once(load_heads, params, 2, HEAD_FRAMES).frame.wall / 2;
        }
        write_heads(10);
        ten_heads += run_once(load_heads, params, 2, HEAD_FRAMES).frame.wall;
    }
    printf("%s: two threads are %.2f times as fast as one; ten heads take %.1f times as long\n",
           work, one_thread / one_head, ten_heads / one_head);
}

/* The CPU time of a frame against that of the head alone. The two take turns. */
static double cost_against_head(load_fn *load, const char *params, const char *head_params) {
    double least = INFINITY;
    double least_alone = INFINITY;
    for (int round = 0; round < RUNS; round++) {
        least = fmin(least, run_once(load, params, 1, HEAD_FRAMES).frame.cpu);
        least_alone =
            fmin(least_alone, run_once(load_heads, head_params, 1, HEAD_FRAMES).frame.cpu);
    }
    return least / least_alone;
}

static void compare_meshes(void) {
    write_heads(1);
    double listed = cost_against_head(load_far_listed, DIRECT, DIRECT);
    double merged = cost_against_head(load_far_merged, DIRECT, DIRECT);
    printf("%d far colliders and the nodes that move them: %.2f times the head alone when listed, "
           "%.2f when merged\n",
           FAR_COLLIDERS, listed, merged);
    double direct = cost_against_head(load_heads, DIRECT SEGMENTS, DIRECT);
    double iterative = cost_against_head(load_heads, SEGMENTS, "");
    printf("collide_segments: %.2f times the head alone when direct, %.2f when iterative\n", direct,
           iterative);
    printf("prevent_crossing: %.2f times plain hair contact\n",
           cost_against_head(load_heads, DIRECT "'prevent_crossing': true,", DIRECT HAIR_CONTACT));
}

int main(int argc, char **argv) {
    bool alone = bench_has_argument(argc, argv, "--alone");
    bool ropes = bench_has_argument(argc, argv, "ropes");
    bool head = bench_has_argument(argc, argv, "head");
    bool scaling = bench_has_argument(argc, argv, "scaling");
    bool meshes = bench_has_argument(argc, argv, "meshes");
    if (1 + alone + ropes + head + scaling + meshes != argc) {
        bench_fail("usage: %s [--alone] [ropes] [head] [scaling] [meshes]", argv[0]);
    }
    bool all = !ropes && !head && !scaling && !meshes;
    if (all || ropes) {
        compare_ropes(alone);
    }
    if (all || head) {
        compare_head(alone);
    }
    if (all || scaling) {
        compare_scaling("Swaying head", DIRECT);
        compare_scaling("With hair contact, cohesion", DIRECT COUPLED);
    }
    if (all || meshes) {
        compare_meshes();
    }
    printf("Peak memory %.0f MB\n", bench_peak_megabytes());
    return 0;
}
