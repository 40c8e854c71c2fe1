/* Engines and graphs for tests. */
#include "harness.h"
#include "lifetime.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static mane_engine *engine;
static char message_log[1 << 16];

/* Declares `name`, the text that the function's `pattern` and further arguments make. */
#define FORMATTED(name)                                                                            \
    va_list arguments;                                                                             \
    va_start(arguments, pattern);                                                                  \
    const char *(name) = format_list(pattern, arguments);                                          \
    va_end(arguments)

const char *with_double_quotes(const char *text) {
    char *copy = (char *)format("%s", text);
    for (char *quote = strchr(copy, '\''); quote; quote = strchr(quote, '\'')) {
        *quote = '"';
    }
    return copy;
}

static void log_message(void *user, mane_level level, const char *message) {
    (void)user, (void)level;
    size_t used = strlen(message_log);
    (void)snprintf(message_log + used, sizeof message_log - used, "%s\n", message);
}

const char *messages(void) {
    return message_log;
}

const char *messages_without(const char *part) {
    const char *others = "";
    for (const char *rest = message_log; *rest;) {
        size_t length = strcspn(rest, "\n");
        const char *line = format("%.*s\n", (int)length, rest);
        others = strstr(line, part) ? others : format("%s%s", others, line);
        rest += length + (rest[length] != '\0');
    }
    return others;
}

static void destroy_engine(void *held) {
    mane_engine_destroy(held);
    engine = NULL;
    message_log[0] = '\0';
}

static void destroy_graph(void *held) {
    mane_graph_destroy(held);
}

static void release_value(void *held) {
    mane_value_release(held);
}

static mane_engine *create_engine(uint32_t threads, size_t memory_bytes, const char *simd,
                                  const char *cache_folder) {
    static const char *const test_plugins[] = {MANE_TEST_PLUGINS "/sound"};
    const char *inherited = getenv("MANE_SIMD");
    inherited = format("%s", inherited ? inherited : "");
    (void)setenv("MANE_SIMD", simd ? simd : inherited, 1);
    mane_engine_options options = {.struct_size = sizeof options,
                                   .threads = threads,
                                   .memory_bytes = memory_bytes,
                                   .plugin_paths = test_plugins,
                                   .plugin_path_count = access(test_plugins[0], F_OK) == 0,
                                   .on_message = log_message,
                                   .cache_folder = cache_folder};
    mane_error error = {0};
    engine = mane_engine_create(&options, &error);
    (void)setenv("MANE_SIMD", inherited, 1);
    assert_quietly(engine, "%s", error.message);
    return at_test_end(destroy_engine, engine);
}

mane_engine *use_engine(uint32_t threads, size_t memory_bytes, const char *simd) {
    return create_engine(threads, memory_bytes, simd, NULL);
}

mane_engine *use_engine_with_disk_cache(uint32_t threads, size_t memory_bytes) {
    return create_engine(threads, memory_bytes, NULL, "cache");
}

static mane_graph *try_graph(const char *text, const mane_graph_options *options,
                             mane_error *error) {
    const char *json = with_double_quotes(text);
    mane_engine *current = engine ? engine : use_engine(0, 0, NULL);
    mane_graph *graph = mane_graph_parse(current, json, strlen(json), "test.json", options, error);
    return graph ? at_test_end(destroy_graph, graph) : NULL;
}

static const char *whole_graph(const char *scene, const char *nodes) {
    return format("{'mane': 1, 'scene': {%s}, 'nodes': {%s}}", scene ? scene : "", nodes);
}

/* Asserts that there is an error, and gives its message. */
static const char *expected_message(mane_error *error) {
    assert_quietly(error->message, "it succeeded, but an error was expected");
    const char *message = format("%s", error->message);
    mane_error_clear(error);
    return message;
}

mane_graph *load_graph(const char *pattern, ...) {
    FORMATTED(text);
    mane_error error = {0};
    mane_graph *graph = try_graph(text, NULL, &error);
    assert_quietly(graph, "%.2000s", error.message);
    return graph;
}

mane_graph *load_nodes(const char *scene, const char *pattern, ...) {
    FORMATTED(nodes);
    return load_graph("%s", whole_graph(scene, nodes));
}

mane_graph *load_nodes_with(const mane_graph_options *options, const char *scene,
                            const char *nodes) {
    mane_error error = {0};
    mane_graph *graph = try_graph(whole_graph(scene, nodes), options, &error);
    assert_quietly(graph, "%.2000s", error.message);
    return graph;
}

void replace_nodes(mane_graph *graph, const char *scene, const char *nodes) {
    const char *json = with_double_quotes(whole_graph(scene, nodes));
    mane_error error = {0};
    assert_quietly(mane_graph_replace(graph, json, strlen(json), &error) == MANE_OK, "%s",
                   error.message);
}

const char *load_error(const char *scene, const char *pattern, ...) {
    FORMATTED(nodes);
    mane_error error = {0};
    try_graph(whole_graph(scene, nodes), NULL, &error);
    return expected_message(&error);
}

void set_param(mane_graph *graph, const char *pattern, ...) {
    FORMATTED(override);
    mane_error error = {0};
    assert_quietly(mane_graph_set(graph, with_double_quotes(override), &error) == MANE_OK, "%s",
                   error.message);
}

const mane_value *evaluate(mane_graph *graph, const char *output, double frame) {
    mane_error error = {0};
    const mane_value *value = mane_graph_evaluate(graph, output, frame, &error);
    assert_quietly(value, "%s", error.message);
    return at_test_end(release_value, (void *)value);
}

const char *evaluate_error(mane_graph *graph, const char *output, double frame) {
    mane_error error = {0};
    mane_value_release(mane_graph_evaluate(graph, output, frame, &error));
    return expected_message(&error);
}

const char *digest_at(mane_graph *graph, const char *output, double frame) {
    return format("%s", mane_value_digest(evaluate(graph, output, frame)).hex);
}

void run_sinks(mane_graph *graph) {
    mane_error error = {0};
    assert_quietly(mane_graph_run(graph, NULL, &error) == MANE_OK, "%s", error.message);
}

const char *run_error(mane_graph *graph) {
    mane_error error = {0};
    mane_graph_run(graph, NULL, &error);
    return expected_message(&error);
}

const mane_node_stats *stats_of(const mane_graph *graph, const char *node) {
    const mane_node_info *info = mane_graph_find_node(graph, node);
    assert_quietly(info, "there is no node %s", node);
    return info->stats;
}

void assert_deterministic(const char *scene, const char *nodes, const char *output, double frame) {
    static const struct {
        uint32_t threads;
        size_t memory_bytes;
        const char *simd;
    } settings[] = {{1, 0, "avx512"}, {2, 0, "baseline"}, {7, 1, "avx2"}};
    mane_engine *shared = engine;
    const char *first = NULL;
    for (size_t i = 0; i < MANE_COUNT(settings); i++) {
        use_engine(settings[i].threads, settings[i].memory_bytes, settings[i].simd);
        const char *digest = digest_at(load_nodes(scene, "%s", nodes), output, frame);
        first = first ? first : digest;
        ck_assert_msg(strcmp(digest, first) == 0, "%s differs with %u threads and %s", output,
                      settings[i].threads, settings[i].simd);
    }
    engine = shared;
}
