/* Builds a model from a graph's text. */
#include "graph/scope.h"

#include <stdlib.h>

/* Of two sinks that write one file, one's work would be lost. */
static void check_output_paths(const model *graph, problems *found) {
    table writers = {0};
    for (node *at = graph->nodes; at < graph->nodes + graph->node_count; at++) {
        for (size_t i = 0; at->info.op && !at->info.bypass && i < at->info.op->param_count; i++) {
            const char *path = at->params[i].string;
            bool is_written = at->info.op->params[i].flags & MANE_PARAM_OUTPUT && path && path[0];
            const node *other = is_written ? table_add(&writers, hash_string(path), at) : NULL;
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

/* An outer node keeps a name that one inside a preset would have too. That one gets a number. */
static const char *claim_name(model *graph, node *at, const draft *from) {
    char *name = string_format("%s%s", from->in->names->prefix, from->item->string);
    for (const scope *file = from->in; file->parent; file = file->parent) {
        table_add(&file->names->nodes, hash_string(name + strlen(file->names->prefix)), at);
    }
    while (table_add(&graph->names.nodes, hash_string(name), at) && from->in->parent) {
        char *longer = string_format("%s~%zu", name, at->info.index);
        free(name);
        name = longer;
    }
    const char *kept = arena_string(&graph->memory, name);
    free(name);
    return kept;
}

static void create_nodes(build *self, size_t added_later) {
    model *graph = self->graph;
    graph->nodes = arena_new(&graph->memory, node, self->drafts.count + added_later);
    for (; graph->node_count < self->drafts.count; graph->node_count++) {
        const draft *from = &self->drafts.items[graph->node_count];
        node *at = &graph->nodes[graph->node_count];
        *at = (node){.file = from->in->path, .line = json_line(from->item)};
        at->info = (mane_node_info){.index = graph->node_count,
                                    .stats = &at->stats,
                                    .usable = true,
                                    .instance = (const mane_node_info *)from->in->instance};
        at->info.name = claim_name(graph, at, from);
        if (from->inner) {
            from->inner->instance = at;
        }
    }
}

/* From the innermost out, since the last word counts. */
static void apply_amendments(build *self, const scope *top, const cJSON *from_command_line) {
    for (size_t i = self->drafts.count; i-- > 0;) {
        const draft *from = &self->drafts.items[i];
        const cJSON *overrides = json_get(from->item, "overrides");
        blame_node(self->found, &self->graph->nodes[i]);
        if (from->inner && cJSON_IsObject(overrides)) {
            json_check_duplicates(self->found, overrides, "override");
            amend_nodes(self, overrides, from->in, from->inner->names);
        } else if (from->inner && overrides) {
            problem_at(self->found, json_line(overrides), "\"overrides\" must be an object");
        }
    }
    blame_node(self->found, NULL);
    amend_nodes(self, from_command_line, top, top->names);
}

/* What is inside an instance with a problem cannot be used, and its own problems may be echoes. */
static void read_each(build *self, void (*read)(build *, node *, const draft *)) {
    for (size_t i = 0; i < self->drafts.count; i++) {
        node *at = &self->graph->nodes[i];
        const node *instance = (const node *)at->info.instance;
        if (instance && !instance->info.usable) {
            at->faulty_upstream = instance->muted ? instance->faulty_upstream : instance;
            at->info.usable = false;
            at->muted = true;
        }
        blame_node(self->found, at);
        read(self, at, &self->drafts.items[i]);
    }
}

static void read_nodes(build *self, scope *top, const cJSON *overrides) {
    const cJSON *items = json_get(top->root, "nodes");
    problems *found = self->found;
    size_t count = (size_t)cJSON_GetArraySize(items);
    if (count > MAX_NODES) {
        problem_at(found, json_line(items), "the graph has %zu nodes, over the limit of 100,000",
                   count);
        return;
    }
    json_check_duplicates(found, items, "node");
    draft_nodes(self, top);
    create_nodes(self, count_amount_nodes(self, overrides) + self->source->replaced.count);
    apply_amendments(self, top, overrides);
    read_each(self, read_node);
    read_each(self, read_links);
    add_amount_nodes(self);
    add_replacements(self);
    connect_nodes(self->graph, self->source->plugins, found);
    check_output_paths(self->graph, found);
    blame_node(found, NULL);
}

static scope *open_graph_scope(build *self, const cJSON *root, const cJSON *settings) {
    model *graph = self->graph;
    scope *top = arena_new(&graph->memory, scope, 1);
    *top = (scope){.root = root,
                   .path = self->source->path,
                   .folder_from_graph = "",
                   .names = &graph->names,
                   .params = {.scene = &graph->scene, .units_per_cm = graph->scene.units_per_cm}};
    read_interface(self, top, "the interface");
    read_settings(self, top, &(draft){.item = root, .in = top}, settings);
    return top;
}

static void read_document(build *self, cJSON *root) {
    problems *found = self->found;
    if (!cJSON_IsObject(root)) {
        problem_at(found, json_line(root), "a graph is an object: {\"mane\": 1, \"nodes\": {...}}");
        return;
    }
    deferred_overrides later = {must_have(cJSON_CreateObject()), must_have(cJSON_CreateObject())};
    list_push(&self->documents, later.inner);
    list_push(&self->documents, later.settings);
    for (size_t i = 0; i < self->source->overrides.count; i++) {
        apply_override(root, self->source->overrides.items[i], later, found);
    }
    check_document(root, found);
    read_scene(self->graph, json_get(root, "scene"), found);
    scope *top = open_graph_scope(self, root, later.settings);
    const cJSON *nodes = json_get(root, "nodes");
    if (cJSON_IsObject(nodes)) {
        read_nodes(self, top, later.inner);
    } else {
        problem_at(found, json_line(nodes ? nodes : root),
                   "a graph needs \"nodes\", an object of nodes by name");
    }
}

static void end_build(build *self) {
    for (size_t i = 0; i < self->documents.count; i++) {
        cJSON_Delete(self->documents.items[i]);
    }
    for (size_t i = 0; i < self->spaces.count; i++) {
        table_free(&self->spaces.items[i]->nodes);
    }
    free(self->documents.items);
    free(self->spaces.items);
    free(self->drafts.items);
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
    graph->names.prefix = "";
    read_scene(graph, NULL, &found); /* the defaults, for a text that gets no further */
    cJSON *root = json_parse(source->bytes.chars, source->bytes.length, true, &found);
    if (root) {
        build work = {.graph = graph, .source = source, .found = &found};
        list_push(&work.documents, root);
        read_document(&work, root);
        end_build(&work);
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
