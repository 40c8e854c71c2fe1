/* The engine's own overhead, on a chain of small animated nodes: written out, and with each as an
 * instance of a preset. */
#include "bench.h"

#include <stdio.h>
#include <stdlib.h>

enum { FRAMES = 40, ROUNDS = 5 };

static void write_preset(void) {
    const char *text = bench_text(
        "{'mane': 1, 'interface': {'inputs': {'geometry': {'type': 'mesh'}}, 'outputs': {'mesh': "
        "'moved'}, 'params': {'translate': {'type': 'vec3', 'default': 0}}}, 'nodes': {'moved': "
        "{'op': 'transform', 'inputs': {'geometry': '$geometry'}, 'params': {'translate': {'expr': "
        "'$translate'}}}}}");
    FILE *file = fopen(bench_temporary("move.json"), "we");
    if (!file || fputs(text, file) < 0 || fclose(file) != 0) {
        bench_fail("cannot write %s", bench_temporary("move.json"));
    }
}

static mane_graph *load_chain(mane_engine *engine, int length, const char *kind) {
    char *nodes = NULL;
    size_t size = 0;
    FILE *text = open_memstream(&nodes, &size);
    for (int i = 1; text && i <= length; i++) {
        (void)fprintf(text,
                      ", 'n%d': {%s, 'inputs': {'geometry': 'n%d'}, 'params': "
                      "{'translate': {'keys': [[0, [0, 0, 0]], [1000, [1, 0, 0]]]}}}",
                      i, kind, i - 1);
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

static timing time_chain(int length, const char *kind) {
    mane_engine *engine = bench_engine(2);
    mane_graph *graph = load_chain(engine, length, kind);
    char last[16];
    (void)snprintf(last, sizeof last, "n%d", length);
    bench_frames(graph, last, 1, 1);
    timing frame = bench_pass(graph, last, 2, FRAMES);
    mane_graph_destroy(graph);
    mane_engine_destroy(engine);
    return frame;
}

int main(void) {
    write_preset();
    for (int length = 1000; length <= 10000; length *= 10) {
        timing plain[ROUNDS];
        timing presets[ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            plain[round] = time_chain(length, "'op': 'transform'");
            presets[round] = time_chain(length, "'preset': 'move.json'");
        }
        double frame = bench_median(plain, ROUNDS).wall;
        printf("A chain of %d animated nodes: %.2f µs a node and frame; as presets, %.2f times as "
               "long\n",
               length, frame / length * 1e6, bench_median(presets, ROUNDS).wall / frame);
    }
    return 0;
}
