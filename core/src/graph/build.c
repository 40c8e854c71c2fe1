/* Builds a model from a graph's text. */
#include "graph/model.h"

#include <stdlib.h>

enum { FORMAT_VERSION = 1 };

static void check_format_version(const cJSON *root, problems *found) {
    const cJSON *version = json_get(root, "mane");
    if (!version) {
        problem_at(found, json_line(root), "a graph needs \"mane\": %d, its format's version",
                   FORMAT_VERSION);
    } else if (!cJSON_IsNumber(version) || version->valuedouble != FORMAT_VERSION) {
        found->subject = "mane";
        json_mismatch(found, version, "1, the format version that this Mane reads");
        found->subject = NULL;
    }
}

/* Of two sinks that write one file, one's work would be lost. */
static void check_output_paths(const model *graph, problems *found) {
    table writers = {0};
    for (node *at = graph->nodes; at < graph->nodes + graph->node_count; at++) {
        for (size_t i = 0; at->info.op && !at->info.bypass && i < at->info.op->param_count; i++) {
            const char *path = at->params[i].string;
            bool written = at->info.op->params[i].flags & MANE_PARAM_OUTPUT && path && path[0];
            const node *other = written ? table_add(&writers, hash_string(path), at) : NULL;
            if (other) {
                blame_node(found, at);
                problem_at(found, at->line,
                           "writes %s, as node \"%s\" does; give each its own path", path,
                           other->info.name);
            }
        }
    }
    table_free(&writers);
}

static void read_nodes(model *graph, const cJSON *items, const model_source *source,
                       problems *found) {
    size_t count = (size_t)cJSON_GetArraySize(items);
    if (count > MAX_NODES) {
        problem_at(found, json_line(items), "the graph has %zu nodes, over the limit of 100,000",
                   count);
        return;
    }
    json_check_duplicates(found, items, "node");
    graph->nodes = arena_new(&graph->memory, node, count);
    for (const cJSON *item = items->child; item; item = item->next) {
        node *self = &graph->nodes[graph->node_count];
        *self = (node){.line = json_line(item)};
        self->info = (mane_node_info){.index = graph->node_count++,
                                      .name = arena_string(&graph->memory, item->string),
                                      .stats = &self->stats,
                                      .usable = true};
        table_add(&graph->nodes_by_name, hash_string(item->string), self);
        blame_node(found, self);
        read_node(graph, self, item, source, found);
    }
    node *self = graph->nodes;
    for (const cJSON *item = items->child; item; item = item->next, self++) {
        blame_node(found, self);
        read_links(graph, self, json_get(item, "inputs"), found);
    }
    connect_nodes(graph, source->plugins, found);
    check_output_paths(graph, found);
    blame_node(found, NULL);
}

static void read_document(model *graph, cJSON *root, const model_source *source, problems *found) {
    if (!cJSON_IsObject(root)) {
        problem_at(found, json_line(root), "a graph is an object: {\"mane\": 1, \"nodes\": {...}}");
        return;
    }
    for (size_t i = 0; i < source->overrides.count; i++) {
        apply_override(root, source->overrides.items[i], found);
    }
    json_check_keys(found, root, "mane|scene|nodes|note|$schema");
    check_format_version(root, found);
    read_scene(graph, json_get(root, "scene"), found);
    const cJSON *nodes = json_get(root, "nodes");
    if (cJSON_IsObject(nodes)) {
        read_nodes(graph, nodes, source, found);
    } else {
        problem_at(found, json_line(nodes ? nodes : root),
                   "a graph needs \"nodes\", an object of nodes by name");
    }
}

static void keep_problems(model *graph, problems *found) {
    problems_sort(found);
    for (size_t i = 0; i < found->kept.count; i++) {
        const complaint *each = &found->kept.items[i];
        const char *message = arena_string(&graph->memory, each->message + each->place_length);
        list_push(&graph->tolerated,
                  (mane_problem_info){each->node, each->line > 0 ? each->line : 0, message});
        free(each->message);
    }
    free(found->kept.items);
}

model *model_build(const model_source *source, mane_error *error) {
    problems found = {.file = source->path};
    model *graph = alloc_zeroed(1, sizeof *graph);
    read_scene(graph, NULL, &found); /* the defaults, for a text that gets no further */
    cJSON *root = json_parse(source->bytes.chars, source->bytes.length, true, &found);
    if (root) {
        read_document(graph, root, source, &found);
        cJSON_Delete(root);
    }
    if (found.count == 0 || source->tolerant) {
        keep_problems(graph, &found);
        return graph;
    }
    text message = {0};
    problems_drain(&found, &message);
    error_set(error, MANE_INVALID, "%s", message.chars);
    free(message.chars);
    model_free(graph);
    return NULL;
}
