/* A program that embeds the engine: count_points GRAPH NODE [OVERRIDE] */
#include <mane/mane.h>

#include <stdio.h>

static void print_counts(mane_graph *graph, const char *node, mane_error *error) {
    for (int frame = (int)mane_graph_scene(graph)->first_frame;
         frame <= mane_graph_last_frame(graph); frame++) {
        const mane_value *value = mane_graph_evaluate(graph, node, frame, error);
        if (!value) {
            return;
        }
        const mane_array *points = mane_value_get(value, "point", "P");
        printf("frame %d: %s with %zu points\n", frame, mane_value_type(value),
               points ? points->count : 0);
        mane_value_release(value);
    }
}

int main(int count, char **arguments) {
    if (count < 3) {
        (void)fputs("usage: count_points GRAPH NODE [OVERRIDE]\n", stderr);
        return MANE_INVALID;
    }
    mane_error error = {0};
    mane_engine *engine = mane_engine_create(NULL, &error);
    mane_graph *graph = engine ? mane_graph_load(engine, arguments[1], NULL, &error) : NULL;
    if (graph && (count == 3 || mane_graph_set(graph, arguments[3], &error) == MANE_OK)) {
        print_counts(graph, arguments[2], &error);
    }
    mane_status status = error.status;
    if (status != MANE_OK) {
        (void)fprintf(stderr, "%s\n", error.message);
    }
    mane_error_clear(&error);
    mane_graph_destroy(graph);
    mane_engine_destroy(engine);
    return (int)status;
}
