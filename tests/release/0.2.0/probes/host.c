/* A third party's program that calls every function of libmane. Run in a copy of this folder, it
 * prints what no later release may change; with `flags`, it lists the parameters' flags. */
#include <mane/mane.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SHOW(expression) printf("%s: %.17g\n", #expression, (double)(expression))
#define SHOW_TEXT(expression) printf("%s: %s\n", #expression, (expression))

static mane_error error;

static void require(bool succeeded) {
    if (!succeeded) {
        (void)fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
}

static bool print_bytes(void *user, const void *bytes, size_t size) {
    return fwrite(bytes, 1, size, user) == size;
}

static void show_output(mane_graph *graph, const char *output, double frame) {
    const mane_value *value = mane_graph_evaluate(graph, output, frame, &error);
    require(value);
    printf("%s: %s ", output, mane_value_digest(value).hex);
    require(mane_value_dump(value, frame, print_bytes, stdout));
    mane_value_release(value);
}

static void set(mane_graph *graph, const char *override) {
    puts(override);
    require(mane_graph_set(graph, override, &error) == MANE_OK);
}

static void count_message(void *user, mane_level level, const char *message) {
    *(int *)user += level == MANE_WARNING && strstr(message, "the probe's");
}

static void list_flags(const mane_engine *engine) {
    const mane_operator *op = NULL;
    for (size_t i = 0; (op = mane_engine_operator(engine, i)); i++) {
        const mane_param *param = NULL;
        for (size_t k = 0; (param = mane_operator_param(op, k)); k++) {
            printf("%s %u %s %u\n", op->name, op->version, param->name, param->flags);
        }
    }
}

static void show_catalog(const mane_engine *engine) {
    const mane_operator *op = mane_engine_find_operator(engine, "probe_gather", 0, &error);
    require(op);
    SHOW_TEXT(mane_operator_input(op, 1)->name);
    SHOW_TEXT(mane_operator_output(op, 0)->passes);
    SHOW_TEXT(strrchr(mane_operator_plugin(op), '/'));
    SHOW_TEXT(mane_kind_name(MANE_RAMP));
    SHOW_TEXT(mane_engine_base_type(engine, "probe_push"));
    SHOW(mane_engine_find_operator(engine, "probe_constant", 0, &error)->version);
    SHOW(mane_engine_type(engine, 0) != NULL);
    SHOW(mane_engine_plugin_path(engine, 0) != NULL);
    SHOW(mane_engine_plugins_changed(engine));
    SHOW(mane_describe_running((char[64]){0}, 64));
    SHOW(mane_version()[0] != 0);
}

static void show_structure(mane_graph *graph) {
    const mane_node_info *node = mane_graph_find_node(graph, "sum");
    SHOW(node->index);
    SHOW(node->usable);
    SHOW_TEXT(node->note);
    SHOW_TEXT(node->op->name);
    SHOW_TEXT(mane_node_output_type(node, 0));
    SHOW_TEXT(mane_graph_node(graph, 0)->name);
    SHOW_TEXT(mane_graph_link(graph, 0)->to_node);
    SHOW_TEXT(mane_graph_scene(graph)->units);
    SHOW(mane_graph_last_frame(graph));
    SHOW(mane_graph_inspect(graph, &error));
    SHOW(mane_graph_readiness(graph, "sum", 3));
}

static void show_values(mane_graph *graph) {
    static const char *const outputs[] = {"echo", "gather", "second", "loaded"};
    for (size_t i = 0; i < MANE_COUNT(outputs); i++) {
        show_output(graph, outputs[i], 2);
    }
    for (int half = 2; half <= 8; half++) {
        show_output(graph, "sum", half / 2.0);
    }
    SHOW(mane_graph_readiness(graph, "sum", 3));
    SHOW(mane_graph_find_node(graph, "second")->stats->computed);
    const mane_value *value = mane_graph_evaluate(graph, "gather.tally", 1, &error);
    mane_value_retain(value);
    mane_value_release(value);
    SHOW_TEXT(mane_value_type(mane_value_referred(value, mane_value_reference_name(value, 0))));
    SHOW(mane_element_size(mane_value_get(value, "P", "shared")));
    SHOW(mane_scalar_size(mane_value_get(value, "offsets", "shared")->scalar));
    SHOW(mane_value_attribute(value, 0)->array->count > 0);
    mane_value_release(value);
}

/* The plugin does not say that it reads the density, and must be recomputed all the same. */
static void change_density(mane_graph *graph) {
    static const char *const overrides[] = {"scene.density=1", "scene.density=0.5",
                                            "scene.density=0.25", "scene.density=1"};
    for (size_t i = 0; i < MANE_COUNT(overrides); i++) {
        set(graph, overrides[i]);
        show_output(graph, "strands", 2);
        show_output(graph, "bound_density", 2);
        show_output(graph, "stepped_density", 2);
    }
}

static void change_file(mane_graph *graph) {
    SHOW(mane_graph_input_file(graph, 0) != NULL);
    SHOW(mane_graph_refresh_changed(graph) != NULL);
    FILE *file = fopen("frames/0003.txt", "w");
    require(file && fputs("1234\n", file) >= 0 && fclose(file) == 0);
    SHOW(mane_graph_refresh_changed(graph) != NULL);
    mane_graph_refresh(graph);
    show_output(graph, "echo", 2);
}

static void note_progress(void *user, size_t done, size_t total) {
    *(bool *)user = done == total;
}

static void show_simulation(void *user, const mane_node_info *node, double first, double last) {
    (void)fprintf(user, "forecast: %s from %g to %g\n", node->name, first, last);
}

static void run_and_bake(mane_graph *graph) {
    bool finished = false;
    mane_run_options options = {sizeof options,    .nodes = (const char *[]){"log"},
                                .node_count = 1,   .frames = (double[]){1, 2, 3},
                                .frame_count = 3,  .on_progress = note_progress,
                                .user = &finished, .one_pass = true};
    SHOW(mane_graph_run(graph, &options, &error));
    SHOW(finished);
    FILE *log = fopen("out/log.txt", "r");
    require(log);
    for (char line[256]; fgets(line, sizeof line, log);) {
        printf("log: %s", line);
    }
    (void)fclose(log);
    SHOW(mane_graph_bake(graph, "sum", "sum.bake", &options, &error));
    set(graph, "played.bypass=false");
    show_output(graph, "played", 1);
    options.nodes = (const char *[]){"sum"};
    SHOW(mane_graph_forecast(graph, &options, show_simulation, stdout, &error));
}

static void step_live(mane_engine *engine, mane_graph *graph) {
    mane_live *live = mane_live_create(engine);
    for (int i = 0; i < 3; i++) {
        const mane_value *value = NULL;
        require(!mane_live_step(live, graph, 2, (const char *[]){"sum"}, 1, &value, &error));
        printf("live: ");
        require(mane_value_dump(value, 2, print_bytes, stdout));
        mane_value_release(value);
    }
    mane_live_destroy(live);
}

static void show_failure(mane_graph *graph, const char *override) {
    set(graph, override);
    SHOW(mane_graph_evaluate(graph, "second", 1, &error) == NULL);
    SHOW(error.status);
}

static void fail(mane_engine *engine, mane_graph *graph) {
    show_failure(graph, "second.number=-1");
    SHOW(strstr(error.message, "a tally cannot be -10") != NULL);
    SHOW_TEXT(mane_graph_failed_node(graph)->name);
    mane_engine_cancel(engine, true);
    show_failure(graph, "second.number=5");
    mane_engine_cancel(engine, false);
    mane_engine_set_ordeal(engine, &(mane_ordeal){sizeof(mane_ordeal), .failing_allocation = 1});
    show_failure(graph, "second.number=6");
    mane_engine_set_ordeal(engine, &(mane_ordeal){.struct_size = sizeof(mane_ordeal)});
    SHOW(mane_graph_set(graph, "second.nothing=1", &error));
}

static const char *refuse_reading(void *reason, mane_access access, const char *subject) {
    return access == MANE_ACCESS_READ && strstr(subject, "secret") ? reason : NULL;
}

static void edit(mane_engine *engine) {
    static const char refused[] =
        "{\"mane\": 1, \"nodes\": {\n"
        "\"a\": {\"op\": \"probe_echo\", \"params\": {\"path\": \"secret\"}}}}";
    static const char sound[] = "{\"mane\": 1, \"nodes\": {\"a\": {\"op\": \"probe_constant\"}}}";
    mane_graph_options options = {sizeof options, .no_scripts = true, .tolerant = true,
                                  .guard = refuse_reading, .user = "it is private"};
    mane_graph *graph =
        mane_graph_parse(engine, refused, strlen(refused), "text.json", &options, &error);
    require(graph && mane_graph_problem(graph, 0));
    SHOW_TEXT(mane_graph_problem(graph, 0)->node);
    SHOW(mane_graph_problem(graph, 0)->line);
    SHOW(strstr(mane_graph_problem(graph, 0)->message, "it is private") != NULL);
    SHOW(mane_graph_replace(graph, sound, strlen(sound), &error));
    show_output(graph, "a", 1);
    mane_graph_destroy(graph);
}

static void use_graph(mane_engine *engine, const int *warnings) {
    mane_graph_options options = {sizeof options, (const char *[]){"second.number=3"}, 1,
                                  .output_folder = "out"};
    mane_graph *graph = mane_graph_load(engine, "host.json", &options, &error);
    require(graph);
    show_structure(graph);
    show_values(graph);
    change_density(graph);
    change_file(graph);
    run_and_bake(graph);
    step_live(engine, graph);
    SHOW(*warnings);
    set(graph, "clock.number=0");
    show_output(graph, "clock", 1);
    show_output(graph, "played", 1);
    SHOW(*warnings);
    fail(engine, graph);
    SHOW(mane_engine_cache_bytes(engine) > 0);
    mane_graph_destroy(graph);
}

int main(int count, char **arguments) {
    bool lists_flags = count > 1 && strcmp(arguments[1], "flags") == 0;
    int warnings = 0;
    mane_engine_options options = {sizeof options,
                                   .threads = 2,
                                   .memory_bytes = 1 << 24,
                                   .plugin_paths = (const char *[]){"plugins"},
                                   .plugin_path_count = !lists_flags,
                                   .on_message = count_message,
                                   .user = &warnings,
                                   .cache_folder = "host_cache",
                                   .cache_folder_bytes = 1 << 24};
    mane_engine *engine = mane_engine_create(&options, &error);
    require(engine);
    if (lists_flags) {
        list_flags(engine);
    } else {
        show_catalog(engine);
        use_graph(engine, &warnings);
        edit(engine);
        mane_cache_survey survey = {sizeof survey, .verify = true};
        SHOW(mane_survey_cache("host_cache", &survey, &error));
        SHOW(survey.entries > 0 && survey.damaged == 0);
    }
    mane_engine_destroy(engine);
    mane_error_clear(&error);
    return 0;
}
