/* Every fuzz target, told apart by its name: fuzz_graph parses a graph, and fuzz_obj reads a file
 * named input.obj in the current folder. All go through the public API, as a user's file does. */
#include "mane/mane.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static mane_engine *engine;
static mane_graph *readers;
static char path[64];
static void (*try_input)(const uint8_t *bytes, size_t size);

static void write_input(const uint8_t *bytes, size_t size) {
    FILE *file = fopen(path, "we");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0) {
        abort();
    }
}

static void try_graph(const uint8_t *bytes, size_t size) {
    mane_graph_destroy(
        mane_graph_parse(engine, (const char *)bytes, size, "graph.json", NULL, NULL));
}

/* An entry is read only under the name of the key in its index: see docs/bakes.md. */
static void try_cache_entry(const uint8_t *bytes, size_t size) {
    enum { EXTENT_SIZE = 32, KEY_IN_INDEX = 56 };
    uint64_t index = 0;
    uint64_t key[2] = {0};
    if (size >= KEY_IN_INDEX + sizeof key) {
        memcpy(&index, bytes + size - EXTENT_SIZE, sizeof index);
        index = index <= size - KEY_IN_INDEX - sizeof key ? index : 0;
        memcpy(key, bytes + index + KEY_IN_INDEX, sizeof key);
    }
    (void)snprintf(path, sizeof path, "00/%016" PRIx64 "%016" PRIx64 ".mane", key[1], key[0]);
    (void)mkdir("00", 0777);
    write_input(bytes, size);
    mane_survey_cache(".", &(mane_cache_survey){sizeof(mane_cache_survey), .verify = true}, NULL);
    (void)remove(path);
}

static void try_file(const uint8_t *bytes, size_t size) {
    write_input(bytes, size);
    mane_graph_refresh(readers);
    const mane_node_info *node;
    for (size_t i = 0; (node = mane_graph_node(readers, i)); i++) {
        mane_value_release(mane_graph_evaluate(readers, node->name, 2.5, NULL));
    }
}

int LLVMFuzzerInitialize(int *count, char ***arguments) {
    (void)count, (void)arguments;
    const char *name = program_invocation_short_name + strlen("fuzz_");
    mane_engine_options options = {sizeof options, .threads = 1, .memory_bytes = 1 << 20};
    if (!(engine = mane_engine_create(&options, NULL))) {
        abort();
    }
    try_input = strcmp(name, "graph") == 0   ? try_graph
                : strcmp(name, "cache") == 0 ? try_cache_entry
                                             : try_file;
    if (try_input != try_file) {
        return 0;
    }
    char text[1024];
    (void)snprintf(path, sizeof path, "input.%s", name);
    if (strcmp(name, "bake") == 0) {
        (void)snprintf(
            text, sizeof text,
            "{'mane': 1, 'nodes': {'hair': {'op': 'animation_cache', 'params': {'path': '%s'}}}}",
            path);
    } else if (strcmp(name, "image") == 0) {
        (void)snprintf(
            text, sizeof text,
            "{'mane': 1, 'nodes': {'ball': {'op': 'primitive', 'params': {'segments': 4}},"
            "'map': {'op': 'channel', 'inputs': {'geometry': 'ball'}, 'params': {"
            "'name': 'map', 'source': 'texture', 'path': '%s', 'color_space': 'auto'}}}}",
            path);
    } else {
        const char *mesh = strcmp(name, "mtl") == 0 ? "painted.obj" : path;
        (void)snprintf(text, sizeof text,
                       "{'mane': 1, 'nodes': {"
                       "'mesh': {'op': 'read_mesh', 'params': {'path': '%s', 'weld': true}},"
                       "'sets': {'op': 'read_mesh', 'params': {'path': '%s', 'materials': true, "
                       "'face_sets': %s}},"
                       "'part': {'op': 'read_mesh', 'params': {'path': '%s', 'object': '*e*',"
                       "         'loop': true, 'up': 'z', 'animation': '1'}},"
                       "'hair': {'op': 'read_curves', 'params': {'path': '%s', 'reverse': true}}}}",
                       path, mesh, strcmp(name, "gltf") == 0 ? "false" : "true", path, path);
    }
    for (char *quote = text; (quote = strchr(quote, '\'')); quote++) {
        *quote = '"';
    }
    if (!(readers = mane_graph_parse(engine, text, strlen(text), "graph.json", NULL, NULL))) {
        abort();
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    try_input(bytes, size);
    return 0;
}
