/* One node of a graph, apart from its links. */
#include "graph/model.h"
#include "util/file.h"
#include "util/nearest.h"

#include <stdlib.h>
#include <unistd.h>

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

static bool exists_in(const char *folder, param_value value, double frame) {
    value.folder = folder;
    char *path = param_path_at(&value, frame);
    bool exists = access(path, F_OK) == 0;
    free(path);
    return exists;
}

/* An input path typed on the command line may also be relative to the current folder. */
static void anchor_path(model *graph, const mane_param *param, param_value *value, bool overridden,
                        const model_source *source) {
    if (param->flags & MANE_PARAM_OUTPUT) {
        value->folder = arena_string(&graph->memory, source->output_folder);
        return;
    }
    char *folder = path_folder(source->path);
    double frame = graph->scene.rest_frame;
    bool local = overridden && !exists_in(folder, *value, frame) && exists_in("", *value, frame);
    value->folder = arena_string(&graph->memory, local ? "" : folder);
    free(folder);
}

static void check_param_names(const mane_operator *op, const cJSON *given, problems *found) {
    json_check_duplicates(found, given, "parameter");
    for (const cJSON *member = given->child; member; member = member->next) {
        if (find_param(op->params, op->param_count, member->string) < 0) {
            nearest_name search = {.wrong = member->string};
            for (size_t i = 0; i < op->param_count && !problems_overflow(found); i++) {
                nearest_offer(&search, op->params[i].name);
            }
            problem_at(found, json_line(member), "%s has no parameter \"%s\"%s", op->name,
                       member->string, nearest_advice(&search));
        }
    }
}

static void check_access(const mane_param *param, const param_value *value, int line,
                         const model_source *source, problems *found) {
    bool is_script = param->flags & MANE_PARAM_SCRIPT;
    if (!value->string[0] || !(is_script || param->kind == MANE_PATH)) {
        return;
    }
    if (is_script && source->no_scripts) {
        problem_at(found, line, "\"%s\" names a script, and scripts are not allowed (--no-scripts)",
                   param->name);
    }
    char *subject = path_join(value->folder ? value->folder : "", value->string);
    report_refusal(found, line, guard_refusal(source->guard, param_access(param), subject));
    free(subject);
}

static void read_param(model *graph, node *self, size_t index, const cJSON *item,
                       const model_source *source, problems *found) {
    const mane_param *param = &self->info.op->params[index];
    param_value *value = &self->params[index];
    bool is_path = param->kind == MANE_PATH;
    if (item && (!is_path || param_check_variables(source->guard, item, found))) {
        param_parse(&graph->memory, param, item, value, found);
    } else {
        *value = self->registered->defaults[index];
        param_fit_default(param, &graph->scene, value);
    }
    if (!item && param->flags & MANE_PARAM_REQUIRED) {
        problem_at(found, self->line, "%s needs the parameter \"%s\"", self->info.op->name,
                   param->name);
    }
    int line = item ? json_line(item) : self->line;
    if (is_path) {
        anchor_path(graph, param, value, item && line == LINE_OF_OVERRIDE, source);
    }
    check_access(param, value, line, source, found);
}

static void read_params(model *graph, node *self, const cJSON *given, const model_source *source,
                        problems *found) {
    const mane_operator *op = self->info.op;
    if (cJSON_IsObject(given)) {
        check_param_names(op, given, found);
    } else if (given) {
        problem_at(found, json_line(given), "\"params\" must be an object");
    }
    self->params = arena_new(&graph->memory, param_value, op->param_count);
    for (size_t i = 0; i < op->param_count; i++) {
        read_param(graph, self, i, json_get(given, op->params[i].name), source, found);
    }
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

void read_node(model *graph, node *self, const cJSON *item, const model_source *source,
               problems *found) {
    if (!self->info.name[0]) {
        problem_at(found, self->line, "a node's name cannot be empty");
    }
    if (!cJSON_IsObject(item)) {
        json_mismatch(found, item, "an object with an \"op\"");
        return;
    }
    json_check_keys(found, item, "op|inputs|params|bypass|note|position|version");
    check_position(json_get(item, "position"), found);
    param_value value;
    if (read_key(graph, item, (mane_param){.name = "note", .kind = MANE_STRING}, &value, found)) {
        self->info.note = value.string;
    }
    if (read_key(graph, item, (mane_param){.name = "bypass", .kind = MANE_BOOL}, &value, found)) {
        self->info.bypass = value.numbers[0] != 0;
    }
    self->registered = read_operator(graph, item, source->plugins, found);
    if (self->registered) {
        self->info.op = &self->registered->descriptor;
        self->inputs = arena_new(&graph->memory, node_input, self->info.op->input_count);
        self->outputs = arena_new(&graph->memory, node_output, self->info.op->output_count);
        read_params(graph, self, json_get(item, "params"), source, found);
        self->info.writes_sequence = writes_sequence(self);
    }
}
