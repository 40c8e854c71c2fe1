/* Reads an "interface" into the description of an operator, so that an instance's inputs and
 * parameters are checked, and shown to hosts, as any node's are. */
#include "graph/scope.h"
#include "plugin/descriptor.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_MEMBERS = 256 };

typedef struct reader {
    arena *memory;
    problems *found;
} reader;

static param_value read_field(reader in, const cJSON *holder, mane_param field) {
    param_value value = {0};
    const cJSON *item = json_get(holder, field.name);
    field.flags |= MANE_PARAM_CONSTANT;
    return item && param_parse(in.memory, &field, item, &value, in.found) ? value
                                                                          : (param_value){0};
}

static const char *read_text(reader in, const cJSON *holder, const char *key) {
    return read_field(in, holder, (mane_param){.name = key, .kind = MANE_STRING}).string;
}

static uint32_t read_flag(reader in, const cJSON *holder, const char *key, uint32_t flag) {
    return read_field(in, holder, (mane_param){.name = key, .kind = MANE_BOOL}).numbers[0] ? flag
                                                                                           : 0;
}

/* The first member of "inputs", "outputs" or "params". None if one is misnamed. */
static const cJSON *list_members(reader in, const cJSON *interface, const char *key,
                                 size_t *count) {
    const cJSON *group = json_get(interface, key);
    size_t problem_count = in.found->count;
    if (group && (!cJSON_IsObject(group) || cJSON_GetArraySize(group) > MOST_MEMBERS)) {
        problem_at(in.found, json_line(group),
                   "the interface's \"%s\" must be an object of up to %d members", key,
                   MOST_MEMBERS);
    } else if (group) {
        json_check_duplicates(in.found, group, "name");
        for (const cJSON *item = group->child; item; item = item->next) {
            if (!is_identifier(item->string) || isdigit((unsigned char)item->string[0]) ||
                strcmp(item->string, "bypass") == 0) {
                problem_at(in.found, json_line(item),
                           "\"%s\" cannot be a name in an interface; use letters, digits and "
                           "underscores, with no digit first, and not \"bypass\"",
                           item->string);
            }
        }
    }
    bool sound = group && in.found->count == problem_count;
    *count = sound ? (size_t)cJSON_GetArraySize(group) : 0;
    return sound ? group->child : NULL;
}

static void check_declaration(reader in, const cJSON *item, const char *keys) {
    if (json_get(item, "type")) {
        json_check_keys(in.found, item, keys);
    } else {
        problem_at(in.found, json_line(item), "\"%s\" must be an object with a \"type\"",
                   item->string);
    }
}

static mane_port read_input(reader in, const cJSON *item) {
    check_declaration(in, item, "type|help|label|optional|list");
    const char *type = read_text(in, item, "type");
    mane_port port = {.name = arena_string(in.memory, item->string),
                      .label = read_text(in, item, "label"),
                      .type = type ? type : "*",
                      .help = read_text(in, item, "help"),
                      .flags = read_flag(in, item, "optional", MANE_PORT_OPTIONAL) |
                               read_flag(in, item, "list", MANE_PORT_LIST)};
    fill_in_words(in.memory, port.name, &port.label, &port.help);
    return port;
}

static const char *read_choices(reader in, const cJSON *item) {
    const cJSON *list = json_get(item, "choices");
    bool sound = cJSON_IsArray(list) && list->child;
    text joined = {0};
    for (const cJSON *each = sound ? list->child : NULL; each && sound; each = each->next) {
        sound = cJSON_IsString(each) && !strchr(each->valuestring, '|');
        text_addf(&joined, "%s%s", each == list->child ? "" : "|", sound ? each->valuestring : "");
    }
    if (!sound) {
        problem_at(in.found, json_line(item), "\"%s\" needs \"choices\", an array of names",
                   item->string);
    }
    const char *choices = arena_string(in.memory, sound ? joined.chars : "");
    free(joined.chars);
    return choices;
}

static int power_at(const char *at) {
    return strncmp(at, "²", strlen("²")) == 0 || strncmp(at, "^2", 2) == 0   ? 2
           : strncmp(at, "³", strlen("³")) == 0 || strncmp(at, "^3", 2) == 0 ? 3
                                                                             : 1;
}

/* Finds the length in a unit such as "mm", "m/s²" or "per cm²", and respells it as cm. Returns how
 * many of it make a cm. */
static double read_unit(reader in, mane_param *param) {
    const char *unit = param->unit;
    for (const char *at = unit; at && *at; at += *at != '\0') {
        size_t length = strspn(at, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ");
        double per_cm = units_by_name(at, length);
        if (per_cm != 0) {
            char *before = string_format("%.*s", (int)(at - unit), unit);
            char *respelt = string_format("%scm%s", before, at + length);
            bool divides = strchr(before, '/') || strstr(before, "per ");
            param->cm_power = (divides ? -1 : 1) * power_at(at + length);
            param->unit = arena_string(in.memory, respelt);
            free(respelt);
            free(before);
            return per_cm;
        }
        at += length;
    }
    return 1;
}

static void convert_numbers(cJSON *item, int cm_power, double per_cm) {
    if (cJSON_IsNumber(item)) {
        cJSON_SetNumberHelper(item, convert_length(item->valuedouble, cm_power, per_cm, 1));
    }
    for (cJSON *child = cJSON_IsArray(item) ? item->child : NULL; child; child = child->next) {
        convert_numbers(child, cm_power, per_cm);
    }
}

/* In cm, as hosts expect an operator's. */
static const char *print_default(reader in, const cJSON *item, int cm_power, double per_cm) {
    if (!item) {
        return NULL;
    }
    cJSON *copy = must_have(cJSON_Duplicate(item, true));
    convert_numbers(copy, cm_power, per_cm);
    char *printed = must_have(cJSON_PrintUnformatted(copy));
    const char *kept = arena_string(in.memory, printed);
    cJSON_free(printed);
    cJSON_Delete(copy);
    return kept;
}

static void read_range(reader in, const cJSON *item, mane_param *param, double per_cm,
                       const mane_scene *scene) {
    param_value min = read_field(in, item, (mane_param){.name = "min", .kind = MANE_FLOAT});
    param_value max = read_field(in, item, (mane_param){.name = "max", .kind = MANE_FLOAT});
    if (min.is_set || max.is_set) {
        param->min = convert_length(min.is_set ? min.numbers[0] : -INFINITY, param->cm_power,
                                    per_cm, scene->units_per_cm);
        param->max = convert_length(max.is_set ? max.numbers[0] : INFINITY, param->cm_power, per_cm,
                                    scene->units_per_cm);
        if (param->min >= param->max) {
            problem_at(in.found, json_line(item), "\"%s\" needs a min below its max", param->name);
        }
    }
}

static mane_param read_setting(reader in, const cJSON *item, const mane_scene *scene,
                               double *per_cm) {
    static const mane_param type = {.name = "type",
                                    .kind = MANE_ENUM,
                                    .choices = "bool|int|float|vec3|string|path|enum|ramp|channel"};
    check_declaration(
        in, item, "type|default|unit|help|label|group|min|max|choices|required|y_up|mapped|ramped");
    mane_param param = {.name = arena_string(in.memory, item->string),
                        .kind = (mane_kind)read_field(in, item, type).numbers[0],
                        .help = read_text(in, item, "help"),
                        .label = read_text(in, item, "label"),
                        .group = read_text(in, item, "group"),
                        .unit = read_text(in, item, "unit"),
                        .flags =
                            read_flag(in, item, "required", MANE_PARAM_REQUIRED) |
                            read_flag(in, item, "y_up", MANE_PARAM_Y_UP) |
                            read_flag(in, item, "mapped", MANE_PARAM_MAPPED) |
                            read_flag(in, item, "ramped", MANE_PARAM_MAPPED | MANE_PARAM_RAMPED)};
    if (param.flags & MANE_PARAM_MAPPED && param.kind != MANE_FLOAT) {
        problem_at(in.found, json_line(item), "\"%s\" takes maps, so it must be a float",
                   param.name);
    }
    *per_cm = read_unit(in, &param);
    if (param.cm_power && param.kind != MANE_FLOAT && param.kind != MANE_VEC3) {
        problem_at(in.found, json_line(item), "\"%s\" is a length, so it must be a float or a vec3",
                   param.name);
    }
    if (param.flags & MANE_PARAM_Y_UP &&
        (param.kind != MANE_VEC3 || !cJSON_IsArray(json_get(item, "default")))) {
        problem_at(in.found, json_line(item), "\"%s\" has \"y_up\", so needs a default [x, y, z]",
                   param.name);
    }
    param.choices = param.kind == MANE_ENUM ? read_choices(in, item) : NULL;
    param.default_json = print_default(in, json_get(item, "default"), param.cm_power, *per_cm);
    read_range(in, item, &param, *per_cm, scene);
    fill_in_words(in.memory, param.name, &param.label, &param.help);
    return param;
}

static void read_ports(reader in, const cJSON *interface, mane_operator *op) {
    const cJSON *item = list_members(in, interface, "inputs", &op->input_count);
    mane_port *port = arena_new(in.memory, mane_port, op->input_count);
    for (op->inputs = port; item; item = item->next) {
        *port++ = read_input(in, item);
    }
    item = list_members(in, interface, "outputs", &op->output_count);
    port = arena_new(in.memory, mane_port, op->output_count);
    for (op->outputs = port; item; item = item->next, port++) {
        port->name = arena_string(in.memory, item->string);
        fill_in_words(in.memory, port->name, &port->label, &port->help);
    }
}

const registered_operator *read_interface(build *self, scope *file, const char *name) {
    reader in = {&self->graph->memory, self->found};
    const cJSON *interface = json_get(file->root, "interface");
    if (cJSON_IsObject(interface)) {
        json_check_keys(in.found, interface, "inputs|outputs|params");
    } else if (interface) {
        problem_at(in.found, json_line(interface), "\"interface\" must be an object");
    }
    plugin *from = arena_new(in.memory, plugin, 1);
    from->path = file->path;
    registered_operator *described = arena_new(in.memory, registered_operator, 1);
    described->from = from;
    mane_operator *op = &described->descriptor;
    const char *note = cJSON_GetStringValue(json_get(file->root, "note"));
    *op = (mane_operator){MANE_OPERATOR_SIZES, .name = arena_string(in.memory, name), .version = 1,
                          .help = arena_string(in.memory, note ? note : "")};
    op->label = op->name;
    read_ports(in, interface, op);
    const cJSON *item = list_members(in, interface, "params", &op->param_count);
    mane_param *params = arena_new(in.memory, mane_param, op->param_count);
    file->default_units = arena_new(in.memory, double, op->param_count);
    for (size_t i = 0; item; item = item->next, i++) {
        params[i] = read_setting(in, item, &self->graph->scene, &file->default_units[i]);
    }
    op->params = params;
    file->interface = op;
    return described;
}
