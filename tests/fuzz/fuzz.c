/* Every fuzz target, told apart by its name: fuzz_graph parses a graph, and fuzz_obj reads a file
 * named input.obj in the current folder. All go through the public API, as a user's file does.
 * fuzz_bake also stands for the disk cache, whose entries have the same format and reader. */
#include "mane/mane.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static mane_engine *engine;
static mane_graph *readers; /* NULL for fuzz_graph */
static char path[64];

int LLVMFuzzerInitialize(int *count, char ***arguments) {
    (void)count, (void)arguments;
    const char *name = program_invocation_short_name + strlen("fuzz_");
    mane_engine_options options = {sizeof options, .threads = 1, .memory_bytes = 1 << 20};
    if (!(engine = mane_engine_create(&options, NULL))) {
        abort();
    }
    if (strcmp(name, "graph") == 0) {
        return 0;
    }
    char text[1024];
    (void)snprintf(path, sizeof path, "input.%s", name);
    if (strcmp(name, "bake") == 0) {
        (void)snprintf(
            text, sizeof text,
            "{'mane': 1, 'nodes': {'hair': {'op': 'animation_cache', 'params': {'path': '%s'}}}}",
            path);
    } else {
        (void)snprintf(text, sizeof text,
                       "{'mane': 1, 'nodes': {"
                       "'mesh': {'op': 'read_mesh', 'params': {'path': '%s', 'weld': true}},"
                       "'part': {'op': 'read_mesh', 'params': {'path': '%s', 'object': '*e*',"
                       "         'loop': true, 'up': 'z', 'animation': '1'}},"
                       "'hair': {'op': 'read_curves', 'params': {'path': '%s', 'reverse': true}}}}",
                       path, path, path);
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
    if (!readers) {
        mane_graph_destroy(
            mane_graph_parse(engine, (const char *)bytes, size, "graph.json", NULL, NULL));
        return 0;
    }
    FILE *file = fopen(path, "we");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0) {
        abort();
    }
    mane_graph_refresh(readers);
    const mane_node_info *node;
    for (size_t i = 0; (node = mane_graph_node(readers, i)); i++) {
        mane_value_release(mane_graph_evaluate(readers, node->name, 2.5, NULL));
    }
    return 0;
}
