/* Making cards and their atlas. Blender has no such tool, so the measure
 * is Mane's own `preview`, which draws the same strands once into a PNG of the atlas's size. Then
 * the same for four times the strands and the cards. */
#include "bench.h"

#include <stdio.h>

enum { RUNS = 3, THREADS = 2, STRANDS = 100000, CARDS = 500, SIZE = 2048 };

static timing time_hair(int strands, int cards, bool previews) {
    timing runs[RUNS] = {0};
    for (int run = 0; run < RUNS; run++) {
        mane_engine *engine = bench_engine(THREADS);
        mane_graph *graph = bench_graph(
            engine,
            "{'mane': 1, 'scene': {'frames': [1, 1]}, 'nodes': {"
            "'ball': {'op': 'primitive', 'params': {'size': 20}},"
            "'roots': {'op': 'scatter', 'inputs': {'mesh': 'ball'}, 'params': {'count': %d}},"
            "'stiff': {'op': 'grow', 'inputs': {'roots': 'roots'},"
            "          'params': {'point_count': 16, 'length': 20}},"
            "'hair': {'op': 'gravity', 'inputs': {'hair': 'stiff'}},"
            "'cards': {'op': 'cards', 'inputs': {'hair': 'hair'},"
            "          'params': {'count': %d, 'atlas_size': %d}},"
            "'look': {'op': 'preview', 'inputs': {'geometry': ['hair']},"
            "         'params': {'path': '%s', 'width': %d, 'height': %d}}}}",
            strands, cards, SIZE, bench_temporary("look.png"), SIZE, SIZE);
        mane_value_release(bench_evaluate(graph, "hair", 1));
        timing start = bench_now();
        mane_error error = {0};
        if (!previews) {
            mane_value_release(bench_evaluate(graph, "cards", 1));
        } else if (mane_graph_run(graph, NULL, &error) != MANE_OK) {
            bench_fail("%s", error.message);
        }
        runs[run] = bench_since(start);
        mane_graph_destroy(graph);
        mane_engine_destroy(engine);
    }
    return bench_median(runs, RUNS);
}

int main(void) {
    timing ours = time_hair(STRANDS, CARDS, false);
    bench_compare("100,000 x 16 points to 500 cards", ours, "preview",
                  time_hair(STRANDS, CARDS, true));
    printf("Four times the strands and cards: %.2f times as long\n",
           time_hair(4 * STRANDS, 4 * CARDS, false).wall / ours.wall);
    return 0;
}
