/* One node of a graph, apart from its links. */
#include "graph/scope.h"

#include <stdlib.h>

/* Parses one of the node's own keys as a parameter. False when it is absent or wrong. */
static bool read_key(model *graph, const cJSON *item, mane_param key, param_value *value,
                     problems *found) {
    const cJSON *member = json_get(item, key.name);
    key.flags |= MANE_PARAM_CONSTANT;
    return member && param_parse(&graph->memory, &key, member, value, found);
}

static void check_position(const cJSON *position, problems *found) {
    if (position && !(cJSON_IsArray(position) && cJSON_GetArraySize(position) == 2 &&
                      cJSON_IsNumber(position->child) && cJSON_IsNumber(position->child->next))) {
        problem_at(found, json_line(position), "\"position\" must be [x, y]");
    }
}

static const registered_operator *read_operator(model *graph, const cJSON *item,
                                                const registry *plugins, problems *found) {
    static const mane_param op_key = {.name = "op", .kind = MANE_STRING};
    static const mane_param version_key = {
        .name = "version", .kind = MANE_INT, .min = 1, .max = INT32_MAX};
    param_value name;
    param_value version;
    bool versioned = read_key(graph, item, version_key, &version, found);
    if (!json_get(item, "op")) {
        problem_at(found, json_line(item), "needs \"op\", the name of an operator");
    }
    if (!read_key(graph, item, op_key, &name, found)) {
        return NULL;
    }
    text why_not = {0};
    const registered_operator *op = registry_find_operator(
        plugins, name.string, versioned ? (uint32_t)version.numbers[0] : 1, &why_not);
    if (!op) {
        problem_at(found, json_line(json_get(item, "op")), "%s", why_not.chars);
    }
    free(why_not.chars);
    return op;
}

static bool writes_sequence(const node *self) {
    size_t paths = 0;
    size_t sequences = 0;
    for (size_t i = 0; i < self->info.op->param_count; i++) {
        if (self->info.op->params[i].flags & MANE_PARAM_OUTPUT && self->params[i].is_set) {
            paths++;
            sequences += self->params[i].is_sequence;
        }
    }
    return paths > 0 && sequences == paths;
}

static bool read_bypass(build *self, const draft *from) {
    static const mane_param key = {
        .name = "bypass", .kind = MANE_BOOL, .flags = MANE_PARAM_CONSTANT};
    written given = follow_setting(&key, find_amended(from, from->item, key.name));
    param_value value = {0};
    read_in_file(self->found, given.in);
    bool parsed = given.item && param_parse_in(&given.in->params, &self->graph->memory, &key,
                                               given.item, &value, self->found);
    read_in_file(self->found, from->in);
    return parsed && value.numbers[0] != 0;
}

static void give_operator(model *graph, node *at, const registered_operator *registered) {
    const mane_operator *op = &registered->descriptor;
    at->registered = registered;
    at->info.op = op;
    at->inputs = arena_new(&graph->memory, node_input, count_inputs(at));
    at->outputs = arena_new(&graph->memory, node_output, op->output_count);
}

static void read_instance(build *self, node *at, const draft *from) {
    const cJSON *name = json_get(from->item, "preset");
    scope *inner = from->inner;
    if (!inner) {
        problem_at(self->found, json_line(name), "%s", from->failure);
        return;
    }
    at->info.preset = inner->path;
    read_in_file(self->found, inner);
    check_document(inner->root, self->found);
    json_check_duplicates(self->found, json_get(inner->root, "nodes"), "node");
    read_preset_scene(inner, self->found);
    give_operator(self->graph, at, read_interface(self, inner, name->valuestring));
    at->params = read_settings(self, inner, from, json_get(from->item, "params"));
}

static void read_plain_node(build *self, node *at, const draft *from) {
    const registry *plugins = self->source->plugins;
    const registered_operator *op = read_operator(self->graph, from->item, plugins, self->found);
    if (op) {
        give_operator(self->graph, at,
                      from->in->is_shipped ? registry_prefer_own(plugins, op) : op);
        read_params(self, at, from);
        at->info.writes_sequence = writes_sequence(at);
        at->info.bypass |= is_sink(at->info.op) && is_in_bypassed_preset(at);
    }
}

void read_node(build *self, node *at, const draft *from) {
    const cJSON *item = from->item;
    problems *found = self->found;
    if (!item->string[0]) {
        problem_at(found, at->line, "a node's name cannot be empty");
    }
    if (!cJSON_IsObject(item)) {
        json_mismatch(found, item, "an object with an \"op\"");
        return;
    }
    bool is_instance = json_get(item, "preset");
    json_check_keys(found, item,
                    is_instance ? "preset|inputs|params|overrides|bypass|note|position"
                                : "op|inputs|params|bypass|note|position|version|preset");
    check_position(json_get(item, "position"), found);
    param_value value;
    if (read_key(self->graph, item, (mane_param){.name = "note", .kind = MANE_STRING}, &value,
                 found)) {
        at->info.note = value.string;
    }
    at->info.bypass = read_bypass(self, from);
    (is_instance ? read_instance : read_plain_node)(self, at, from);
}
