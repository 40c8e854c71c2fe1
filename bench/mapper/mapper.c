/* mesh_motion_mapper beside Blender's Surface Deform: a bumpy grid of 20,000 triangles, bent over
 * 24 frames, drives a grid of 500,000 vertices just above it. Neither side's time includes reading
 * the meshes. Mane's bind includes its first frame. `--alone` leaves Blender out. */
#include "bench.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define GUIDE_SIDE 101
#define DRIVEN_SIDE 707
#define FRAMES 24
#define RUNS 3
#define THREADS 2

#define QUOTE(number) #number
#define TEXT(number) QUOTE(number)

typedef struct height_field {
    int side;
    double size, lift;
    bool triangles;
} height_field;

static void write_field(const char *name, height_field field, double bend) {
    FILE *file = fopen(bench_temporary(name), "we");
    if (!file) {
        bench_fail("cannot write %s", bench_temporary(name));
    }
    int n = field.side;
    for (int row = 0; row < n; row++) {
        for (int column = 0; column < n; column++) {
            double x = field.size * ((double)column / (n - 1) - 0.5);
            double y = field.size * ((double)row / (n - 1) - 0.5);
            double z = 0.1 * sin(3 * x) * cos(3 * y) + field.lift;
            (void)fprintf(file, "v %.7f %.7f %.7f\n", x + bend * sin(2 * y), y + bend * sin(2 * z),
                          z + bend * sin(2 * x));
        }
    }
    for (int i = 1; i < n * (n - 1); i++) {
        if (i % n != 0 && field.triangles) {
            (void)fprintf(file, "f %d %d %d\nf %d %d %d\n", i, i + 1, i + n + 1, i, i + n + 1,
                          i + n);
        } else if (i % n != 0) {
            (void)fprintf(file, "f %d %d %d %d\n", i, i + 1, i + n + 1, i + n);
        }
    }
    if (fclose(file) != 0) {
        bench_fail("cannot write %s", bench_temporary(name));
    }
}

static void write_meshes(void) {
    write_field("driven.obj", (height_field){DRIVEN_SIDE, 1.96, 0.005, false}, 0);
    for (int frame = 1; frame <= FRAMES + 1; frame++) {
        char name[32];
        (void)snprintf(name, sizeof name, "guide.%04d.obj", frame);
        write_field(name, (height_field){GUIDE_SIDE, 2, 0, true}, 0.2 * (frame - 1) / FRAMES);
    }
}

static double mean_motion(mane_graph *graph) {
    const mane_value *rest = bench_evaluate(graph, "driven", 1);
    const mane_value *moved = bench_evaluate(graph, "mapped", FRAMES + 1);
    const mane_array *from = mane_value_get(rest, "point", "P");
    const float *a = from->data;
    const float *b = mane_value_get(moved, "point", "P")->data;
    double mean = 0;
    for (size_t i = 0; i < 3 * from->count; i += 3) {
        mean += hypotf(hypotf(b[i] - a[i], b[i + 1] - a[i + 1]), b[i + 2] - a[i + 2]);
    }
    mean /= (double)from->count;
    mane_value_release(rest);
    mane_value_release(moved);
    return mean;
}

/* Returns the mean motion. */
static double run_once(timing *bind, timing *frame) {
    mane_engine *engine = bench_engine(THREADS);
    mane_graph *graph =
        bench_graph(engine,
                    "{'mane': 1, 'scene': {'frames': [1, %d]}, 'nodes': {"
                    "'guide': {'op': 'read_mesh', 'params': {'path': 'guide.####.obj'}},"
                    "'driven': {'op': 'read_mesh', 'params': {'path': 'driven.obj'}},"
                    "'mapped': {'op': 'mesh_motion_mapper', 'inputs': {'guide': 'guide', 'driven': "
                    "'driven'}}}}",
                    FRAMES + 1);
    bench_frames(graph, "driven", 1, 1);
    bench_frames(graph, "guide", 1, FRAMES + 1);
    *bind = bench_frames(graph, "mapped", 1, 1);
    *frame = bench_pass(graph, "mapped", 2, FRAMES);
    double motion = mean_motion(graph);
    mane_graph_destroy(graph);
    mane_engine_destroy(engine);
    return motion;
}

int main(int argc, char **argv) {
    bool alone = argc == 2 && strcmp(argv[1], "--alone") == 0;
    if (argc > 1 && !alone) {
        bench_fail("usage: %s [--alone]", argv[0]);
    }
    write_meshes();
    timing binds[RUNS];
    timing frames[RUNS];
    double motion = 0;
    for (int run = 0; run < RUNS; run++) {
        motion = run_once(&binds[run], &frames[run]);
    }
    printf("Mane %s, %d threads, peak memory %.0f MB\n", mane_version(), THREADS,
           bench_peak_megabytes());
    const char *const arguments[] = {TEXT(GUIDE_SIDE), TEXT(DRIVEN_SIDE), TEXT(FRAMES), TEXT(RUNS),
                                     NULL};
    blender_result *peer =
        alone ? NULL : blender_run("mapper/surface_deform.py", THREADS, arguments);
    double peer_motion = blender_number(peer, "mean_motion");
    if (peer && !(fabs(motion - peer_motion) < 0.01 * peer_motion)) {
        bench_fail("the two did different work: vertices moved by %g in Mane and %g in Blender",
                   motion, peer_motion);
    }
    bench_compare("Mapper, bind", bench_median(binds, RUNS), "Surface Deform",
                  blender_timing(peer, "bind"));
    bench_compare("Mapper, a frame", bench_median(frames, RUNS), "Surface Deform",
                  blender_timing(peer, "frame"));
    blender_free(peer);
    return 0;
}
