#include "hair_shot.h"

#include <math.h>
#include <stdio.h>

/* Blender's UV sphere. */
#define SEGMENTS 64
#define RINGS 32

static int frame_count;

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

void write_hair_shot(int frames) {
    for (frame_count = 0; frame_count < frames; frame_count++) {
        write_skin(frame_count + 1);
    }
}

const char *hair_shot_text(int hairs, int points, const char *more_nodes) {
    return bench_text(
        "{'mane': 1, 'scene': {'frames': [1, %d]}, 'nodes': {"
        "'skin': {'op': 'read_mesh', 'params': {'path': 'skin.####.obj'}},"
        "'few': {'op': 'scatter', 'inputs': {'mesh': 'skin'},"
        "        'params': {'count': 1000, 'seed': 1}},"
        "'stiff': {'op': 'grow', 'inputs': {'roots': 'few'},"
        "          'params': {'length': 0.5, 'point_count': 16}},"
        "'guides': {'op': 'gravity', 'inputs': {'hair': 'stiff'}, 'params': {'force': 0.2}},"
        "'roots': {'op': 'scatter', 'inputs': {'mesh': 'skin'}, 'params': {'count': %d}},"
        "'hair': {'op': 'grow', 'inputs': {'roots': 'roots'},"
        "         'params': {'length': 0.5, 'point_count': %d}},"
        "'moving': {'op': 'adopt_guides',"
        "           'inputs': {'hair': 'hair', 'guides': 'guides', 'rest_guides': 'stiff'}},"
        "'clumped': {'op': 'clumping', 'inputs': {'hair': 'moving', 'clumps': 'guides'},"
        "            'params': {'weight': 0.7}},"
        "%s}}",
        frame_count, hairs, points, more_nodes ? more_nodes : "");
}

hair_shot open_hair_shot(uint32_t threads, int hairs, int points, const char *more_nodes) {
    mane_engine *engine = bench_engine(threads);
    const char *text = hair_shot_text(hairs, points, more_nodes);
    return (hair_shot){engine, bench_graph(engine, "%s", text)};
}

void close_hair_shot(hair_shot open) {
    mane_graph_destroy(open.graph);
    mane_engine_destroy(open.engine);
}
