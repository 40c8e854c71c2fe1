/* The parameters of a node, and the settings of a file's interface. */
#include "graph/scope.h"
#include "nearest.h"
#include "param/maps.h"
#include "util/file.h"

#include <stdlib.h>
#include <unistd.h>

written find_amended(const draft *from, const cJSON *holder, const char *key) {
    for (const amendment *each = from->amendments; each; each = each->next) {
        if (strcmp(each->key, key) == 0) {
            return cJSON_IsNull(each->value.item) ? (written){NULL, from->in} : each->value;
        }
    }
    return (written){json_get(holder, key), from->in};
}

/* Whether the parameter reads these maps as the setting does. If not, they are computed. */
static bool takes_same_maps(const mane_param *param, const mane_param *setting, written origin) {
    bool same_along = param->flags & MANE_PARAM_RAMPED ? setting->flags & MANE_PARAM_RAMPED
                                                       : !json_get(origin.item, "curve");
    return param->flags & MANE_PARAM_MAPPED && same_along &&
           length_power(param) == length_power(setting) &&
           param_least(param) >= param_least(setting) && param_most(param) <= param_most(setting);
}

/* A setting that is no number, or has maps for an amount, is handed on as it was written, and one
 * without a value leaves the parameter at its default. In a json parameter, "expr" is a key like
 * any other. */
written follow_setting(const mane_param *param, written value) {
    int index = param->kind == MANE_JSON ? -1 : formula_sole_setting(value.item, &value.in->params);
    if (index < 0) {
        return value;
    }
    written origin = value.in->origins[index];
    const mane_param *setting = &value.in->params.settings[index];
    bool is_text = param->kind > MANE_VEC3 && setting->kind > MANE_VEC3;
    bool has_maps = value.in->params.values[index].map && takes_same_maps(param, setting, origin);
    return is_text || has_maps || !origin.item ? origin : value;
}

static bool exists_in(const char *folder, param_value value, double frame) {
    value.folder = folder;
    char *path = param_path_at(&value, frame);
    bool exists = access(path, F_OK) == 0;
    free(path);
    return exists;
}

/* An input path typed on the command line may also be relative to the current folder. */
static void anchor_path(build *self, const mane_param *param, param_value *value, written given) {
    arena *memory = &self->graph->memory;
    if (param->flags & MANE_PARAM_OUTPUT) {
        value->folder = arena_string(memory, self->source->output_folder);
        return;
    }
    char *folder = path_folder(given.in->path);
    char *from_graph = path_join(given.in->folder_from_graph, value->string);
    double frame = self->graph->scene.rest_frame;
    bool local = given.item && json_line(given.item) == LINE_OF_OVERRIDE &&
                 !exists_in(folder, *value, frame) && exists_in("", *value, frame);
    value->folder = arena_string(memory, local ? "" : folder);
    value->from_graph = arena_string(memory, from_graph);
    free(from_graph);
    free(folder);
}

static void check_name(const mane_operator *op, const char *name, int line, problems *found) {
    if (find_param(op->params, op->param_count, name) < 0) {
        nearest_name search = {.wrong = name};
        for (size_t i = 0; i < op->param_count && !problems_overflow(found); i++) {
            nearest_offer(&search, op->params[i].name);
        }
        problem_at(found, line, "%s has no parameter \"%s\"%s", op->name, name,
                   nearest_advice(&search));
    }
}

static void check_names(const mane_operator *op, const draft *from, const cJSON *given,
                        problems *found) {
    read_in_file(found, from->in);
    if (cJSON_IsObject(given)) {
        json_check_duplicates(found, given, "parameter");
        for (const cJSON *member = given->child; member; member = member->next) {
            check_name(op, member->string, json_line(member), found);
        }
    } else if (given) {
        problem_at(found, json_line(given), "\"params\" must be an object");
    }
    for (const amendment *each = from->amendments; each; each = each->next) {
        if (strcmp(each->key, "bypass") != 0) {
            read_in_file(found, each->value.in);
            check_name(op, each->key, json_line(each->value.item), found);
        }
    }
}

static void check_given(const mane_operator *op, const mane_param *param, written given,
                        const draft *from, problems *found) {
    if (!given.item && param->flags & MANE_PARAM_REQUIRED) {
        read_in_file(found, from->in);
        problem_at(found, json_line(from->item), "%s needs the parameter \"%s\"", op->name,
                   param->name);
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

/* A `bypass` that an instance overrides is the node's own key. */
static written find_param_value(const draft *from, const cJSON *given, const mane_param *param) {
    written value = strcmp(param->name, "bypass") == 0
                        ? (written){json_get(given, param->name), from->in}
                        : find_amended(from, given, param->name);
    value = follow_setting(param, value);
    return value.item ? value : (written){NULL, from->in};
}

static void read_param(build *self, node *at, size_t index, const draft *from) {
    const mane_param *param = &at->info.op->params[index];
    written given = find_param_value(from, json_get(from->item, "params"), param);
    param_value *value = &at->params[index];
    bool is_path = param->kind == MANE_PATH;
    read_in_file(self->found, given.in);
    if (given.item &&
        (!is_path || param_check_variables(self->source->guard, given.item, self->found))) {
        param_parse_mapped(&given.in->params, &self->graph->memory, param, given.item, value,
                           self->found);
    } else {
        *value = at->registered->defaults[index];
        param_fit_default(param, &self->graph->scene, value);
    }
    if (!at->info.bypass) { /* else it may wait for a value, as a preset's player for its bake */
        check_given(at->info.op, param, given, from, self->found);
    }
    if (is_path) {
        anchor_path(self, param, value, given);
    }
    check_access(param, value, given.item ? json_line(given.item) : at->line, self->source,
                 self->found);
}

void read_params(build *self, node *at, const draft *from) {
    const mane_operator *op = at->info.op;
    check_names(op, from, json_get(from->item, "params"), self->found);
    at->params = arena_new(&self->graph->memory, param_value, op->param_count);
    for (size_t i = 0; i < op->param_count; i++) {
        read_param(self, at, i, from);
    }
    read_in_file(self->found, from->in);
}

/* A path stays text here: the guard is asked where it is known what is done with it. */
static bool parse_setting(build *self, mane_param setting, written given, const param_scope *in,
                          param_value *value) {
    setting.kind = setting.kind == MANE_PATH ? MANE_STRING : setting.kind;
    read_in_file(self->found, given.in);
    return param_parse_mapped(in, &self->graph->memory, &setting, given.item, value, self->found);
}

/* A plain or keyed default is in the setting's own unit. An expression is in its file's, and sees
 * the settings before it. */
static bool parse_default(build *self, scope *file, size_t index, param_value *value) {
    mane_param setting = file->interface->params[index];
    written *origin = &file->origins[index];
    const cJSON *declared = json_get(json_get(file->root, "interface"), "params");
    *origin = (written){json_get(json_get(declared, setting.name), "default"), file};
    bool is_own = formula_sole_setting(origin->item, &file->params) < 0;
    *origin = follow_setting(&setting, *origin);
    bool in_own_unit = is_own && !json_get(origin->item, "expr");
    setting.flags &= in_own_unit ? ~(uint32_t)MANE_PARAM_MAPPED : UINT32_MAX;
    if (!origin->item) {
        return true;
    }
    param_scope in_unit = {.scene = file->params.scene, .units_per_cm = file->default_units[index]};
    const param_scope *in = in_own_unit ? &in_unit : &origin->in->params;
    bool parsed = parse_setting(self, setting, *origin, in, value);
    setting.cm_power = 0;
    param_fit_default(&setting, file->params.scene, value);
    return parsed;
}

static expression_name name_setting(build *self, const mane_param *setting,
                                    const param_value *value, bool parsed) {
    size_t length = strlen(setting->name);
    char *spelling = arena_new(&self->graph->memory, char, length + 2);
    spelling[0] = '$';
    memcpy(spelling + 1, setting->name, length + 1);
    const char *obstacle = !parsed                     ? "has a problem of its own"
                           : setting->kind > MANE_VEC3 ? "is neither a number nor a vector"
                           : !value->is_set            ? "has no value"
                                                       : NULL;
    return (expression_name){spelling, obstacle ? 0 : setting->kind == MANE_VEC3 ? 3 : 1, obstacle};
}

param_value *read_settings(build *self, scope *file, const draft *from, const cJSON *given) {
    const mane_operator *op = file->interface;
    arena *memory = &self->graph->memory;
    param_value *values = arena_new(memory, param_value, op->param_count);
    expression_name *names =
        arena_new(memory, expression_name, NAME_OF_FIRST_SETTING + op->param_count);
    names[NAME_OF_FRAME] = (expression_name){"frame", 1, NULL};
    names[NAME_OF_TIME] = (expression_name){"time", 1, NULL};
    file->origins = arena_new(memory, written, op->param_count);
    file->params.settings = op->params;
    file->params.values = values;
    file->params.names = names;
    check_names(op, from, given, self->found);
    for (size_t i = 0; i < op->param_count; file->params.setting_count = ++i) {
        const mane_param *setting = &op->params[i];
        written origin = file->origins[i] = find_param_value(from, given, setting);
        check_given(op, setting, origin, from, self->found);
        bool parsed = origin.item
                          ? parse_setting(self, *setting, origin, &origin.in->params, &values[i])
                          : parse_default(self, file, i, &values[i]);
        names[NAME_OF_FIRST_SETTING + i] = name_setting(self, setting, &values[i], parsed);
    }
    read_in_file(self->found, from->in);
    return values;
}
