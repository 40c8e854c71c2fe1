/* A brush step through `mane serve`, from sending a stroke's part to receiving the last byte of the
 * picture. All strands are sent, and the client shares the two cores with the server. */
#include "page.h"

#include <math.h>
#include <string.h>

enum { STEPS = 31, LATER_STROKES = 200 };

#define GUIDES_TARGET 0.016
#define HAIR_TARGET 0.1

static void load(page *viewer, const char *revision) {
    char graph[2048];
    (void)snprintf(graph, sizeof graph,
                   "{'mane': 1, 'nodes': {"
                   "'head': {'op': 'primitive', 'params': {'size': 20, 'segments': 128}},"
                   "'map': {'op': 'paint', 'inputs': {'geometry': 'head'}},"
                   "'few': {'op': 'scatter', 'inputs': {'mesh': 'head'},"
                   "        'params': {'count': 5000, 'lock_density': true}},"
                   "'straight': {'op': 'grow', 'inputs': {'roots': 'few'},"
                   "             'params': {'length': 15, 'point_count': 16}},"
                   "'guides': {'op': 'sculpt', 'inputs': {'mesh': 'head', 'hair': 'straight'},"
                   "           'params': {'path': '%s', 'revision': '%s'}},"
                   "'roots': {'op': 'scatter', 'inputs': {'mesh': 'head'},"
                   "          'params': {'count': 100000, 'seed': 1}},"
                   "'stems': {'op': 'grow', 'inputs': {'roots': 'roots'},"
                   "          'params': {'point_count': 16}},"
                   "'hair': {'op': 'comb', 'inputs': {'hair': 'stems', 'guides': 'guides'}}}}",
                   revision[0] ? "guides.sculpt" : "", revision);
    page_edit(viewer, graph);
}

/* The brush is 8 cm across, and moves half a centimetre a step over the front of the head. */
static void send_step(page *viewer, const char *node, const char *brush, int step, bool is_last) {
    double x = 0.5 * step - 7.5;
    page_send(viewer,
              "{'type': 'stroke', 'node': '%s', 'frame': 1, 'path': 'guides.sculpt', 'stroke': "
              "{'brush': '%s', 'points': [[%g, 3, %g]], 'radius': 4, 'eye': [0, 0, 100], "
              "'projected': true, 'continued': %s, 'unfinished': %s}}",
              node, brush, x, sqrt(91 - x * x), step ? "true" : "false",
              is_last ? "false" : "true");
}

static double median_step(page *viewer, const char *node, const char *brush, const char *output,
                          double density) {
    timing waits[STEPS];
    for (int step = 0; step < STEPS; step++) {
        timing start = bench_now();
        send_step(viewer, node, brush, step, false);
        page_await(viewer, "stroked");
        page_send(viewer,
                  "{'type': 'view', 'outputs': ['%s'], 'frame': 1, 'stroke_density': %g, "
                  "'attributes': ['paint:mask:grids', 'paint:mask:texels']}",
                  output, density);
        page_await_geometry(viewer);
        waits[step] = bench_since(start);
    }
    return bench_median(waits, STEPS).wall;
}

static void report(const char *work, double seconds, double target) {
    printf("%-62s %5.1f ms, %3.0f%% of the target\n", work, seconds * 1e3, 100 * seconds / target);
}

/* Returns the time from a stroke's last part to the picture of the graph that names it. */
static double make_stroke(page *viewer, int number) {
    page_send(viewer,
              "{'type': 'stroke', 'node': 'guides', 'frame': 1, 'path': 'guides.sculpt', 'stroke': "
              "{'brush': 'comb', 'points': [[0, 0, 0], [%g, -1, 0]], 'radius': 40, "
              "'unfinished': true}}",
              sin(number));
    page_await(viewer, "stroked");
    timing start = bench_now();
    page_send(viewer, "{'type': 'stroke', 'node': 'guides', 'frame': 1, 'path': 'guides.sculpt', "
                      "'stroke': {'brush': 'comb', 'continued': true}}");
    char revision[17] = "";
    memcpy(revision, strstr(page_await(viewer, "stroked"), "revision") + strlen("revision':'"), 16);
    load(viewer, revision);
    page_send(viewer, "{'type': 'view', 'outputs': ['guides'], 'frame': 1}");
    page_await_geometry(viewer);
    return bench_since(start).wall;
}

int main(void) {
    static const char *const brushes[] = {"comb", "grab",  "lengthen", "cut",  "smooth",
                                          "puff", "pinch", "part",     "plant"};
    page viewer = page_open();
    load(&viewer, "");
    make_stroke(&viewer, 0);
    for (size_t i = 0; i < MANE_COUNT(brushes); i++) {
        double seconds = median_step(&viewer, "guides", brushes[i], "guides", 1);
        report(bench_text("%s, on 5,000 x 16 guides", brushes[i]), seconds, GUIDES_TARGET);
    }
    report("paint, on 16,000 triangles", median_step(&viewer, "map", "paint", "map", 1),
           GUIDES_TARGET);
    report("comb, with 100,000 x 16 hairs downstream",
           median_step(&viewer, "guides", "comb", "hair", 1), HAIR_TARGET);
    report("The same, thinned to a quarter", median_step(&viewer, "guides", "comb", "hair", 0.25),
           HAIR_TARGET);
    timing ends[LATER_STROKES];
    for (int i = 0; i < LATER_STROKES; i++) {
        ends[i] = (timing){.wall = make_stroke(&viewer, i + 1)};
    }
    report("comb, after 200 strokes have laid every guide on the head",
           median_step(&viewer, "guides", "comb", "guides", 1), GUIDES_TARGET);
    printf("Ending a stroke, with its file: %.0f ms for the first 20, %.0f ms for the last\n",
           1e3 * bench_median(ends, 20).wall,
           1e3 * bench_median(ends + LATER_STROKES - 20, 20).wall);
    page_close(&viewer);
    return 0;
}
