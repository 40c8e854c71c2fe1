/* The latency of `mane serve`, from sending a request to receiving the last byte of the answer. All
 * strands are sent, and the client shares the two cores with the server. */
#include "page.h"

enum { FRAMES = 96, EDITS = 15 };

#define HEAD                                                                                       \
    "'ball': {'op': 'primitive', 'params': {'size': 20, 'segments': 64}},"                         \
    "'head': {'op': 'transform', 'inputs': {'geometry': 'ball'}, 'params': {'rotate': {'keys':"    \
    "  [[1, [0, 0, 0]], [24, [20, 60, 0]], [48, [-20, -60, 10]], [72, [0, 60, -20]],"              \
    "   [96, [0, 0, 0]]], 'interpolation': 'smooth'}}},"                                           \
    "'few': {'op': 'scatter', 'inputs': {'mesh': 'head'}, 'params': {'count': 2000}},"             \
    "'guides': {'op': 'grow', 'inputs': {'roots': 'few'},"                                         \
    "           'params': {'length': 20, 'point_count': 16}},"

static void stream_guides(const char *solver, const char *settings, bool live) {
    char graph[2048];
    (void)snprintf(graph, sizeof graph,
                   "{'mane': 1, 'scene': {'frames': [1, %d]}, 'nodes': {" HEAD
                   "'sim': {'op': 'moov_physics', 'params': {%s},"
                   "        'inputs': {'hair': 'guides', 'collision_meshes': ['head']}}}}",
                   FRAMES, settings);
    page viewer = page_open();
    page_edit(&viewer, graph);
    timing start = {0};
    for (int frame = 1; frame <= FRAMES; frame++) {
        page_send(&viewer, "{'type': 'view', 'outputs': ['sim'], 'frame': %d, 'live': %s}", frame,
                  live ? "true" : "false");
        page_await_geometry(&viewer);
        start = frame == 1 ? bench_now() : start;
    }
    printf("2,000 x 16 guides on a turning head, with mesh collision, %s, %s: %.0f fps\n", solver,
           live ? "live" : "playing", (FRAMES - 1) / bench_since(start).wall);
    page_close(&viewer);
}

static void edit_clumps(const char *name, double from, double to) {
    page viewer = page_open();
    timing waits[EDITS + 1];
    size_t bytes = 0;
    for (int i = 0; i <= EDITS; i++) {
        char graph[2048];
        (void)snprintf(graph, sizeof graph,
                       "{'mane': 1, 'nodes': {" HEAD
                       "'roots': {'op': 'scatter', 'inputs': {'mesh': 'head'},"
                       "          'params': {'count': 100000, 'seed': 1}},"
                       "'hair': {'op': 'grow', 'inputs': {'roots': 'roots'},"
                       "         'params': {'length': 20, 'point_count': 16}},"
                       "'clumps': {'op': 'clumping', 'inputs': {'hair': 'hair'},"
                       "           'params': {'%s': %g}}}}",
                       name, from + (to - from) * i / EDITS);
        timing start = bench_now();
        page_edit(&viewer, graph);
        page_send(&viewer, "{'type': 'view', 'outputs': ['clumps'], 'frame': 1}");
        bytes = page_await_geometry(&viewer);
        waits[i] = bench_since(start);
    }
    double median = bench_median(waits + 1, EDITS).wall;
    printf("An edit of clumping's %s on 100,000 x 16 strands, answered with %.0f MB: %.0f ms\n",
           name, (double)bytes * 1e-6, median * 1e3);
    page_close(&viewer);
}

int main(void) {
    const char *direct = "'direct_rod_solve': true, 'substep_count': 10";
    stream_guides("direct, 10 substeps", direct, false);
    stream_guides("direct, 10 substeps", direct, true);
    stream_guides("iterative, 50 substeps", "", true);
    edit_clumps("weight", 0.2, 0.9);
    edit_clumps("clump_radius", 1, 2);
    return 0;
}
