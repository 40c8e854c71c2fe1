/* The engine's own overhead, on a chain of small animated nodes. */
#include "bench.h"

#include <stdio.h>
#include <stdlib.h>

enum { FRAMES = 40 };

static mane_graph *load_chain(mane_engine *engine, int length) {
    char *nodes = NULL;
    size_t size = 0;
    FILE *text = open_memstream(&nodes, &size);
    for (int i = 1; text && i <= length; i++) {
        (void)fprintf(text,
                      ", 'n%d': {'op': 'transform', 'inputs': {'geometry': 'n%d'}, 'params': "
                      "{'translate': {'keys': [[0, [0, 0, 0]], [1000, [1, 0, 0]]]}}}",
                      i, i - 1);
    }
    if (!text || fclose(text) != 0) {
        bench_fail("out of memory");
    }
    mane_graph *graph = bench_graph(engine,
                                    "{'mane': 1, 'nodes': {'n0': {'op': 'primitive', 'params': "
                                    "{'shape': 'plane', 'segments': 1}}%s}}",
                                    nodes);
    free(nodes);
    return graph;
}

int main(void) {
    for (int length = 1000; length <= 10000; length *= 10) {
        mane_engine *engine = bench_engine(2);
        mane_graph *graph = load_chain(engine, length);
        char last[16];
        (void)snprintf(last, sizeof last, "n%d", length);
        bench_frames(graph, last, 1, 1);
        timing frame = bench_pass(graph, last, 2, FRAMES);
        printf("A chain of %d animated nodes: %.2f µs a node and frame\n", length,
               frame.wall / length * 1e6);
        mane_graph_destroy(graph);
        mane_engine_destroy(engine);
    }
    return 0;
}
