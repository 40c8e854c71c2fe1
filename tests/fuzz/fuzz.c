/* Every fuzz target, told apart by its name: fuzz_graph parses a graph, and fuzz_obj reads a file
 * named input.obj in the current folder. All go through the public API, as a user's file does. */
#include "hand_file.h"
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

/* No mutation would get past the checksum. */
static void try_brush_file(const uint8_t *bytes, size_t size) {
    hand_file file = {malloc(size + CHECKSUM_SIZE), size + CHECKSUM_SIZE};
    if (!file.bytes) {
        abort();
    }
    memcpy(file.bytes, bytes, size);
    seal_hand_file(file);
    try_file(file.bytes, file.size);
    free(file.bytes);
}

/* Twice, so that a stroke also meets its own result. */
static void try_stroke(const uint8_t *bytes, size_t size) {
    static const char *const NODES[] = {"edited", "map", "dye"};
    char *request = strndup((const char *)bytes, size);
    for (size_t i = 0; request && i < MANE_COUNT(NODES); i++) {
        (void)mane_graph_edit(readers, NODES[i], 1, request, NULL);
        (void)mane_graph_edit(readers, NODES[i], 1, request, NULL);
        mane_value_release(mane_graph_evaluate(readers, NODES[i], 1, NULL));
        mane_graph_end_edit(readers);
    }
    free(request);
}

/* `nodes` is JSON in single quotes, with @ for the input's path. */
static mane_graph *parse_nodes(const char *nodes) {
    char text[2048];
    char *to = stpcpy(text, "{\"mane\": 1, \"nodes\": {");
    for (const char *at = nodes; *at; at++) {
        to = stpcpy(to, *at == '@' ? path : *at == '\'' ? "\"" : (char[]){*at, 0});
    }
    to = stpcpy(to, "}}");
    return mane_graph_parse(engine, text, (size_t)(to - text), "graph.json", NULL, NULL);
}

#define BALL "'ball': {'op': 'primitive', 'params': {'segments': 4}},"

static void try_preset(const uint8_t *bytes, size_t size) {
    write_input(bytes, size);
    mane_graph_destroy(parse_nodes(BALL "'plain': {'preset': './@', 'inputs': {'skin': 'ball'}}"));
    mane_graph_destroy(parse_nodes(
        BALL "'set': {'preset': './@', 'inputs': {'skin': 'ball'},"
             "'params': {'size': {'expr': 'frame'}}, 'overrides': {'stems.point_count': 3}}"));
}

typedef struct target {
    const char *name;
    void (*try_input)(const uint8_t *bytes, size_t size);
    const char *nodes; /* that read the file */
} target;

/* The last serves every other name. */
static const target TARGETS[] = {
    {"graph", try_graph, NULL},
    {"preset", try_preset, NULL},
    {"cache", try_cache_entry, NULL},
    {"bake", try_file, "'hair': {'op': 'animation_cache', 'params': {'path': '@'}}"},
    {"sculpt", try_brush_file,
     BALL "'roots': {'op': 'scatter', 'inputs': {'mesh': 'ball'}, 'params': {'count': 4}},"
          "'hair': {'op': 'grow', 'inputs': {'roots': 'roots'}, 'params': {'point_count': 3}},"
          "'edited': {'op': 'sculpt', 'inputs': {'mesh': 'ball', 'hair': 'hair'},"
          "           'params': {'path': '@'}}"},
    {"paint", try_brush_file,
     BALL "'map': {'op': 'paint', 'inputs': {'geometry': 'ball'},"
          "        'params': {'path': '@', 'resolution': 2}},"
          "'dye': {'op': 'paint', 'inputs': {'geometry': 'ball'},"
          "        'params': {'path': '@', 'resolution': 2, 'kind': 'color'}},"
          "'roots': {'op': 'scatter', 'inputs': {'mesh': 'map'}, 'params': {'count': 4}}"},
    {"stroke", try_stroke,
     BALL "'roots': {'op': 'scatter', 'inputs': {'mesh': 'ball'}, 'params': {'count': 4}},"
          "'hair': {'op': 'grow', 'inputs': {'roots': 'roots'}, 'params': {'point_count': 3}},"
          "'edited': {'op': 'sculpt', 'inputs': {'mesh': 'ball', 'hair': 'hair'}},"
          "'map': {'op': 'paint', 'inputs': {'geometry': 'ball'}, 'params': {'resolution': 2}},"
          "'dye': {'op': 'paint', 'inputs': {'geometry': 'ball'},"
          "        'params': {'resolution': 2, 'kind': 'color'}}"},
    {"image", try_file,
     BALL "'map': {'op': 'channel', 'inputs': {'geometry': 'ball'}, 'params': {"
          "        'name': 'map', 'source': 'texture', 'path': '@', 'color_space': 'auto'}}"},
    {"mtl", try_file,
     "'mesh': {'op': 'read_mesh', 'params': {'path': 'painted.obj', 'materials': true}}"},
    {"", try_file,
     "'mesh': {'op': 'read_mesh', 'params': {'path': '@', 'weld': true}},"
     "'looks': {'op': 'read_mesh', 'params': {'path': '@', 'materials': true}},"
     "'sets': {'op': 'read_mesh', 'params': {'path': '@', 'face_sets': true}},"
     "'rig': {'op': 'read_mesh', 'params': {'path': '@', 'joints': true,"
     "        'bind_pose_attribute': 'bind'}},"
     "'part': {'op': 'read_mesh', 'params': {'path': '@', 'object': '*e*', 'loop': true,"
     "         'up': 'z', 'animation': '1'}},"
     "'hair': {'op': 'read_curves', 'params': {'path': '@', 'reverse': true}}"}};

int LLVMFuzzerInitialize(int *count, char ***arguments) {
    (void)count, (void)arguments;
    const char *name = program_invocation_short_name + strlen("fuzz_");
    const target *own = TARGETS;
    while (*own->name && strcmp(own->name, name) != 0) {
        own++;
    }
    try_input = own->try_input;
    (void)snprintf(path, sizeof path, "input.%s", try_input == try_preset ? "json" : name);
    mane_engine_options options = {sizeof options, .threads = 1, .memory_bytes = 1 << 20};
    if (!(engine = mane_engine_create(&options, NULL)) ||
        (own->nodes && !(readers = parse_nodes(own->nodes)))) {
        abort();
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    try_input(bytes, size);
    return 0;
}
