/* A third party's program that provides values, replaces outputs, uses a preset and edits by hand.
 * Run it in a copy of this folder. It ends with an error at the first thing that does not hold. */
#include <mane/geometry.h>
#include <mane/mane.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) expect((condition), #condition)

enum { TEXT_SIZE = 200 };

static mane_error error;

static void expect(bool holds, const char *condition) {
    if (!holds) {
        (void)fprintf(stderr, "not so: %s\n%s\n", condition, error.message ? error.message : "");
        exit(1);
    }
}

/* Releases the value. */
static double number_in(const mane_value *value) {
    EXPECT(value);
    double number = *(const double *)mane_value_get(value, MANE_WHOLE, "number")->data;
    mane_value_release(value);
    return number;
}

static double number_at(mane_graph *graph, const char *output, double frame) {
    return number_in(mane_graph_evaluate(graph, output, frame, &error));
}

static void add(mane_value *value, const char *domain, const char *name, mane_array from) {
    void *to =
        mane_value_add(value, domain, name, from.scalar, from.components, from.count, &error);
    EXPECT(to);
    memcpy(to, from.data, from.count * mane_element_size(&from));
}

/* Two strands. The second has the weight 2, and its tip is that high. */
static void provide(mane_engine *engine, mane_graph *graph, const char *name, double frame,
                    float height) {
    mane_value *hair = mane_value_create(engine, MANE_CURVES, &error);
    mane_value *extra = mane_value_create(engine, MANE_RECORD, &error);
    EXPECT(hair && extra && mane_value_refer(hair, "extra", extra, &error) == MANE_OK);
    float points[] = {0, 0, 0, 0, 1, 0, 1, 0, 0, 1, 1, 0, 1, height, 0};
    add(hair, MANE_WHOLE, "offsets", (mane_array){(int32_t[]){0, 2, 5}, 3, 1, MANE_I32});
    add(hair, MANE_POINT, "P", (mane_array){points, 5, 3, MANE_F32});
    add(hair, MANE_CURVE, "weight", (mane_array){(float[]){1, 2}, 2, 1, MANE_F32});
    EXPECT(mane_value_interface(hair, MANE_AMOUNTS_INTERFACE, MANE_AMOUNTS_REVISION));
    EXPECT(mane_graph_provide(graph, name, frame, hair, &error) == MANE_OK);
    mane_value_release(extra);
    mane_value_release(hair);
}

static void list_input(void *list, const char *name, double frame) {
    size_t used = strlen(list);
    (void)snprintf((char *)list + used, TEXT_SIZE - used, "%s %g;", name, frame);
}

static void use_inputs(mane_engine *engine, mane_graph *graph) {
    char needed[TEXT_SIZE] = "";
    EXPECT(!mane_graph_forecast_inputs(graph, "tip", (double[]){2}, 1, list_input, needed, &error));
    EXPECT(strcmp(needed, "strands 2;") == 0);
    EXPECT(strcmp(mane_node_input_name(mane_graph_find_node(graph, "given")), "strands") == 0);
    provide(engine, graph, "strands", 1, 10);
    provide(engine, graph, "strands", 3, 20);
    mane_engine_set_ordeal(engine, &(mane_ordeal){sizeof(mane_ordeal), .chains = 1});
    EXPECT(number_at(graph, "tip", 2) == 15 + 3 * 2);
    mane_engine_set_ordeal(engine, &(mane_ordeal){.struct_size = sizeof(mane_ordeal)});
    const mane_value *lifted = mane_graph_evaluate(graph, "raised", 2, &error);
    EXPECT(lifted && ((const float *)mane_value_get(lifted, MANE_CURVE, "most")->data)[1] == 50);
    mane_value_release(lifted);
}

static void write_preset(int factor) {
    FILE *file = fopen("raise.json", "w");
    EXPECT(file);
    (void)fprintf(
        file,
        "{\"mane\": 1, \"interface\": {\"inputs\": {\"hair\": {\"type\": \"curves\"}},"
        "\"outputs\": {\"hair\": \"lift\"}, \"params\": {\"by\": {\"type\": \"float\"}}},"
        "\"nodes\": {\"lift\": {\"op\": \"probe_lift\", \"inputs\": {\"hair\": \"$hair\"},"
        "\"params\": {\"height\": {\"value\": {\"expr\": \"$by * %d\"},"
        "\"channel\": \"weight\"}}}}}",
        factor);
    EXPECT(fclose(file) == 0);
}

static void use_preset(mane_graph *graph) {
    const mane_node_info *instance = mane_graph_find_node(graph, "raised");
    EXPECT(strstr(instance->preset, "raise.json"));
    EXPECT(mane_graph_find_node(graph, "raised/lift")->instance == instance);
    write_preset(2);
    EXPECT(mane_graph_reload_presets(graph, &error) == MANE_OK);
    EXPECT(number_at(graph, "tip", 2) == 15 + 6 * 2);
    EXPECT(!mane_graph_check_outputs(graph, NULL, (const char *[]){"new.json"}, 1, &error));
    EXPECT(mane_graph_check_outputs(graph, NULL, (const char *[]){"raise.json"}, 1, NULL) ==
           MANE_INVALID);
    mane_graph_withdraw(graph, "strands");
    EXPECT(!mane_graph_evaluate(graph, "tip", 2, NULL));
}

static void edit(mane_engine *engine, mane_graph *graph, const char *note) {
    EXPECT(number_at(graph, "still", 3) == 1);
    EXPECT(strstr(note, "the probe's shot: 4 1 15 3 0"));
    const mane_value *edited = mane_graph_edit(graph, "still", 1, "10", &error);
    EXPECT(edited && mane_value_get(edited, MANE_WHOLE, "number"));
    mane_engine_lend(engine, "loan", (char[]){0, 100}, 2);
    EXPECT(mane_graph_edit(graph, "still", 1, "20", &error));
    mane_engine_lend(engine, "loan", NULL, 0);
    EXPECT(number_at(graph, "still", 1) == 131);
    mane_graph_end_edit(graph);
    mane_graph_thin(graph, 0.25);
    EXPECT(number_at(graph, "still", 1) == 0.25);
    mane_graph_thin(graph, 1);
}

static void hold(mane_engine *engine, mane_graph *graph) {
    static const mane_hand hand = {sizeof hand, .from = {0, 0, 1}, .to = {0, 0, 4}, .radius = 2};
    mane_live *live = mane_live_create(engine);
    for (int step = 0; step < 3; step++) {
        const mane_value *value = NULL;
        mane_live_hold(live, step == 1 ? &hand : NULL);
        EXPECT(!mane_live_step(live, graph, 2, (const char *[]){"moving"}, 1, &value, &error));
        EXPECT(number_in(value) == (step == 1 ? 6 : 0));
    }
    mane_live_destroy(live);
}

static void replace(mane_engine *engine, mane_graph *whole) {
    provide(engine, whole, "strands", 1, 30);
    EXPECT(mane_graph_bake(whole, "given", "given.bake", NULL, &error) == MANE_OK);
    mane_graph_options options = {sizeof options, .replaced = (const char *[]){"raised"},
                                  .replaced_count = 1, .replacement_bake = "given.bake"};
    mane_graph *graph = mane_graph_load(engine, "host_edits.json", &options, &error);
    EXPECT(graph && number_at(graph, "tip", 1) == 30);
    provide(engine, graph, "raised", 1, 40);
    EXPECT(number_at(graph, "tip", 1) == 40);
    mane_graph_destroy(graph);
}

static void keep_note(void *note, mane_level level, const char *message) {
    if (level == MANE_NOTE) {
        (void)snprintf(note, TEXT_SIZE, "%s", message);
    }
}

int main(void) {
    char note[TEXT_SIZE] = "";
    mane_engine_options options = {sizeof options, .plugin_paths = (const char *[]){"plugins"},
                                   .plugin_path_count = 1, .on_message = keep_note, .user = note};
    mane_engine *engine = mane_engine_create(&options, &error);
    EXPECT(engine);
    write_preset(1);
    mane_graph *graph = mane_graph_load(engine, "host_edits.json", NULL, &error);
    EXPECT(graph);
    use_inputs(engine, graph);
    use_preset(graph);
    edit(engine, graph, note);
    hold(engine, graph);
    replace(engine, graph);
    mane_graph_destroy(graph);
    mane_engine_destroy(engine);
    mane_cache_survey survey = {.struct_size = sizeof survey};
    EXPECT(!mane_survey_cache("plugins", &survey, &error));
    EXPECT(survey.budget == MANE_DEFAULT_CACHE_FOLDER_BYTES);
    puts("the edits hold");
    return 0;
}
