/* The engine's own overhead, on a chain of small animated nodes: written out, and with each as an
 * instance of a preset. */
#include "bench.h"

#include <stdio.h>
#include <stdlib.h>

enum { FRAMES = 40, ROUNDS = 5 };

#define KEYS "{'translate': {'keys': [[0, [0, 0, 0]], [1000, [1, 0, 0]]]}}"

static void write_preset(const char *name, const char *params) {
    const char *text = bench_text(
        "{'mane': 1, 'interface': {'inputs': {'geometry': {'type': 'mesh'}}, 'outputs': {'mesh': "
        "'moved'}, 'params': {'translate': {'type': 'vec3', 'default': [0, 0, 0]}}}, 'nodes': "
        "{'moved': "
        "{'op': 'transform', 'inputs': {'geometry': '$geometry'}, 'params': %s}}}",
        params);
    FILE *file = fopen(bench_temporary(name), "we");
    if (!file || fputs(text, file) < 0 || fclose(file) != 0) {
        bench_fail("cannot write %s", bench_temporary(name));
    }
}

static mane_graph *load_chain(mane_engine *engine, int length, const char *kind) {
    char *nodes = NULL;
    size_t size = 0;
    FILE *text = open_memstream(&nodes, &size);
    for (int i = 1; text && i <= length; i++) {
        (void)fprintf(text, ", 'n%d': {%s, 'inputs': {'geometry': 'n%d'}}", i, kind, i - 1);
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
    const char *const kinds[] = {"'op': 'transform', 'params': " KEYS, "'preset': 'keyed.json'",
                                 "'preset': 'set.json', 'params': " KEYS};
    write_preset("keyed.json", KEYS);
    write_preset("set.json", "{'translate': {'expr': '$translate'}}");
    for (int length = 1000; length <= 10000; length *= 10) {
        timing samples[MANE_COUNT(kinds)][ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            for (size_t k = 0; k < MANE_COUNT(kinds); k++) {
                samples[k][round] = time_chain(length, kinds[k]);
            }
        }
        timing plain = bench_median(samples[0], ROUNDS);
        printf("A chain of %d animated nodes: %.2f µs a node and frame\n", length,
               plain.wall / length * 1e6);
        printf("    each in a preset: %.2f times the processor time; keyed through its setting: "
               "%.2f times\n",
               bench_median(samples[1], ROUNDS).cpu / plain.cpu,
               bench_median(samples[2], ROUNDS).cpu / plain.cpu);
    }
    return 0;
}
