/* Tunes a running simulation: tune_live GRAPH NODE OVERRIDE...
 * Each override takes effect from the state that the one before has reached. */
#include <mane/mane.h>

#include <stdio.h>

static mane_status step(mane_live *live, mane_graph *graph, const char *node, double frame,
                        mane_error *error) {
    const mane_value *hair = NULL;
    mane_status status = mane_live_step(live, graph, frame, &node, 1, &hair, error);
    if (status == MANE_OK) {
        printf("%g %s\n", frame, mane_value_digest(hair).hex);
        mane_value_release(hair);
    }
    return status;
}

int main(int count, char **arguments) {
    if (count < 3) {
        (void)fputs("usage: tune_live GRAPH NODE OVERRIDE...\n", stderr);
        return MANE_INVALID;
    }
    mane_error error = {0};
    mane_engine *engine = mane_engine_create(NULL, &error);
    mane_graph *graph = engine ? mane_graph_load(engine, arguments[1], NULL, &error) : NULL;
    mane_live *live = graph ? mane_live_create(engine) : NULL;
    for (int i = 2; live && i < count && error.status == MANE_OK; i++) {
        if (i == 2 || mane_graph_set(graph, arguments[i], &error) == MANE_OK) {
            step(live, graph, arguments[2], mane_graph_scene(graph)->first_frame + i - 2, &error);
        }
    }
    mane_status status = error.status;
    if (status != MANE_OK) {
        (void)fprintf(stderr, "%s\n", error.message);
    }
    mane_error_clear(&error);
    mane_live_destroy(live);
    mane_graph_destroy(graph);
    mane_engine_destroy(engine);
    return (int)status;
}
