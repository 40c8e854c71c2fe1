#include "describe.h"

#include "json_tree.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool has_range(const mane_param *param) {
    return param->min != 0 || param->max != 0;
}

bool accepts_keys(const mane_param *param) {
    return param->kind <= MANE_VEC3 && !(param->flags & MANE_PARAM_CONSTANT);
}

/* Binding reads its parameters at the rest frame only, so keys on those animate nothing. */
static bool can_be_animated(const mane_param *param) {
    return accepts_keys(param) && param->stages != MANE_STAGE_BIND;
}

char *double_quoted(char *text) {
    for (char *quote = strchr(text, '\''); quote; quote = strchr(quote, '\'')) {
        *quote = '"';
    }
    return text;
}

void print_json(cJSON *owned) {
    char *text = cJSON_Print(owned);
    puts(text ? text : "null");
    cJSON_free(text);
    cJSON_Delete(owned);
}

cJSON *describe_choices(const char *choices) {
    cJSON *names = cJSON_CreateArray();
    char *copy = strdup(choices);
    for (char *rest = copy; rest;) {
        cJSON_AddItemToArray(names, cJSON_CreateString(strsep(&rest, "|")));
    }
    free(copy);
    return names;
}

cJSON *describe_default(const mane_param *param) {
    json_error error;
    cJSON *value =
        param->default_json ? parse_commented_json(param->default_json, false, &error) : NULL;
    return value ? value : cJSON_CreateNull();
}

static void add_text(cJSON *object, const char *key, const char *text) {
    if (text) {
        cJSON_AddStringToObject(object, key, text);
    }
}

static void add_flag(cJSON *object, const char *key, bool is_set) {
    if (is_set) {
        cJSON_AddTrueToObject(object, key);
    }
}

static cJSON *describe_named(const char *name, const char *label, const char *help) {
    cJSON *object = cJSON_CreateObject();
    add_text(object, "name", name);
    add_text(object, "label", label);
    add_text(object, "help", help);
    return object;
}

static cJSON *describe_port(const mane_port *port, bool input) {
    cJSON *object = describe_named(port->name, port->label, port->help);
    cJSON_AddItemToObject(object, "type",
                          port->type ? cJSON_CreateString(port->type) : cJSON_CreateNull());
    add_text(object, "passes", port->passes);
    if (input) {
        cJSON_AddBoolToObject(object, "optional", (port->flags & MANE_PORT_OPTIONAL) != 0);
        cJSON_AddBoolToObject(object, "list", (port->flags & MANE_PORT_LIST) != 0);
    }
    return object;
}

static cJSON *describe_param(const mane_param *param) {
    cJSON *object = describe_named(param->name, param->label, param->help);
    add_text(object, "type", mane_kind_name(param->kind));
    cJSON_AddItemToObject(object, "default", describe_default(param));
    if (has_range(param) && isfinite(param->min)) {
        cJSON_AddNumberToObject(object, "min", param->min);
    }
    if (has_range(param) && isfinite(param->max)) {
        cJSON_AddNumberToObject(object, "max", param->max);
    }
    add_flag(object, "above_min", param->flags & MANE_PARAM_ABOVE_MIN);
    if (param->kind == MANE_ENUM) {
        cJSON_AddItemToObject(object, "choices", describe_choices(param->choices));
    }
    add_text(object, "unit", param->unit);
    if (param->cm_power) {
        cJSON_AddNumberToObject(object, "cm_power", param->cm_power);
    }
    add_flag(object, "y_up", param->flags & MANE_PARAM_Y_UP);
    add_flag(object, "mapped", param->flags & MANE_PARAM_MAPPED);
    add_flag(object, "ramped", param->flags & MANE_PARAM_RAMPED);
    add_flag(object, "expression", param->flags & MANE_PARAM_EXPRESSION);
    add_flag(object, "place", param->flags & MANE_PARAM_PLACE);
    add_text(object, "group", param->group);
    cJSON_AddBoolToObject(object, "required", (param->flags & MANE_PARAM_REQUIRED) != 0);
    cJSON_AddBoolToObject(object, "keyable", can_be_animated(param));
    return object;
}

cJSON *describe_operator(const mane_operator *op) {
    cJSON *object = describe_named(op->name, op->label, op->help);
    cJSON_AddNumberToObject(object, "version", op->version);
    cJSON *inputs = cJSON_AddArrayToObject(object, "inputs");
    for (size_t i = 0; i < op->input_count; i++) {
        cJSON_AddItemToArray(inputs, describe_port(mane_operator_input(op, i), true));
    }
    cJSON *outputs = cJSON_AddArrayToObject(object, "outputs");
    for (size_t i = 0; i < op->output_count; i++) {
        cJSON_AddItemToArray(outputs, describe_port(mane_operator_output(op, i), false));
    }
    cJSON *params = cJSON_AddArrayToObject(object, "params");
    for (size_t i = 0; i < op->param_count; i++) {
        cJSON_AddItemToArray(params, describe_param(mane_operator_param(op, i)));
    }
    return object;
}

cJSON *describe_operators(const mane_engine *engine) {
    cJSON *all = cJSON_CreateArray();
    const mane_operator *op = NULL;
    for (size_t i = 0; (op = mane_engine_operator(engine, i)); i++) {
        cJSON_AddItemToArray(all, describe_operator(op));
    }
    return all;
}
