/* The JSON Schema of graphs, for editors: a fixed frame, and a rule for each operator's version. */
#include "alloc.h"
#include "describe.h"
#include "json_tree.h"
#include "session.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char graph_schema[] =
    "{'$schema': 'http://json-schema.org/draft-07/schema#', 'title': 'Mane graph',"
    " 'type': 'object', 'required': ['mane', 'nodes'], 'additionalProperties': false,"
    " 'properties': {"
    "  '$schema': {'type': 'string'}, 'note': {'type': 'string'}, 'mane': {'const': 1},"
    "  'scene': {'type': 'object', 'additionalProperties': false, 'properties': {"
    "   'fps': {'type': 'number', 'minimum': 0.001, 'default': 24},"
    "   'frames': {'type': 'array', 'items': {'type': 'number'}, 'minItems': 2, 'maxItems': 2},"
    "   'density': {'type': 'number', 'minimum': 0, 'default': 1},"
    "   'rest_frame': {'type': 'number'}}},"
    "  'nodes': {'type': 'object', 'additionalProperties': {'if': {'required': ['preset']},"
    "   'then': {'$ref': '#/definitions/instance'}, 'else': {'$ref': '#/definitions/node'}}}},"
    " 'definitions': {"
    " 'expression': {'type': 'object', 'required': ['expr'], 'additionalProperties': false,"
    "  'properties': {'expr': {'type': 'string'}}},"
    " 'switch': {'anyOf': [{'type': 'boolean'}, {'$ref': '#/definitions/expression'}]},"
    " 'instance': {'type': 'object', 'additionalProperties': false, 'properties': {"
    "  'preset': {'type': 'string'}, 'inputs': {'type': 'object'}, 'params': {'type': 'object'},"
    "  'overrides': {'type': 'object'}, 'bypass': {'$ref': '#/definitions/switch'},"
    "  'note': {'type': 'string'}, 'position': {'$ref': "
    "'#/definitions/node/properties/position'}}},"
    " 'node': {"
    "  'type': 'object', 'required': ['op'], 'additionalProperties': false, 'allOf': [],"
    "  'properties': {"
    "   'op': {'enum': []}, 'inputs': {'type': 'object'}, 'params': {'type': 'object'},"
    "   'bypass': {'$ref': '#/definitions/switch'}, 'note': {'type': 'string'},"
    "   'version': {'type': 'integer', 'minimum': 1, 'default': 1},"
    "   'position': {'type': 'array', 'items': {'type': 'number'}, 'minItems': 2, 'maxItems': 2}"
    "}}}}";

static const char interface_schema[] =
    "{'type': 'object', 'additionalProperties': false, 'properties': {"
    " 'outputs': {'type': 'object', 'additionalProperties': {'type': 'string'}},"
    " 'inputs': {'type': 'object', 'additionalProperties': {"
    "  'type': 'object', 'required': ['type'], 'additionalProperties': false, 'properties': {"
    "   'type': {'type': 'string'}, 'help': {'type': 'string'}, 'label': {'type': 'string'},"
    "   'optional': {'type': 'boolean'}, 'list': {'type': 'boolean'}}}},"
    " 'params': {'type': 'object', 'additionalProperties': {"
    "  'type': 'object', 'required': ['type'], 'additionalProperties': false, 'properties': {"
    "   'default': {}, 'unit': {'type': 'string'}, 'help': {'type': 'string'},"
    "   'label': {'type': 'string'}, 'group': {'type': 'string'}, 'min': {'type': 'number'},"
    "   'max': {'type': 'number'}, 'choices': {'type': 'array', 'items': {'type': 'string'}},"
    "   'required': {'type': 'boolean'}, 'y_up': {'type': 'boolean'},"
    "   'mapped': {'type': 'boolean'}, 'ramped': {'type': 'boolean'}}}}}}";

/* Parses a piece of schema in which ' stands for ". */
MANE_PRINTF(1) static cJSON *schema(const char *format, ...) {
    char text[sizeof graph_schema + 256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return parse_plain_json(double_quoted(text), strlen(text), NULL);
}

/* The member at a path such as "a/b/c". */
static cJSON *member(cJSON *object, const char *path) {
    char keys[128];
    (void)snprintf(keys, sizeof keys, "%s", path);
    for (char *rest = keys; rest;) {
        object = cJSON_GetObjectItemCaseSensitive(object, strsep(&rest, "/"));
    }
    return object;
}

static cJSON *either(cJSON *first, cJSON *second) {
    cJSON *choice = schema("{'anyOf': []}");
    cJSON_AddItemToArray(member(choice, "anyOf"), first);
    cJSON_AddItemToArray(member(choice, "anyOf"), second);
    return choice;
}

static cJSON *number_schema(const mane_param *param) {
    cJSON *number = schema("{'type': '%s'}", param->kind == MANE_INT ? "integer" : "number");
    bool above = param->flags & MANE_PARAM_ABOVE_MIN;
    if ((has_range(param) || above) && isfinite(param->min)) {
        cJSON_AddNumberToObject(number, above ? "exclusiveMinimum" : "minimum", param->min);
    }
    if (has_range(param) && isfinite(param->max)) {
        cJSON_AddNumberToObject(number, "maximum", param->max);
    }
    return number;
}

/* [[position, value], ...] */
static cJSON *pairs_schema(const char *position, cJSON *value) {
    cJSON *pairs = schema("{'type': 'array', 'minItems': 1, 'items': {'type': 'array',"
                          " 'minItems': 2, 'maxItems': 2, 'items': [%s]}}",
                          position);
    cJSON_AddItemToArray(member(pairs, "items/items"), value);
    return pairs;
}

/* The names, which editors offer, or any spelling of them in case, spaces and underscores. */
static cJSON *enum_schema(const char *choices) {
    cJSON *names = cJSON_CreateObject();
    cJSON_AddItemToObject(names, "enum", describe_choices(choices));
    char *pattern = alloc_resized(NULL, 9 * strlen(choices) + 16, 1);
    char *end = stpcpy(pattern, "^[ _]*(");
    for (const unsigned char *c = (const unsigned char *)choices; *c; c++) {
        if (*c == '|' || *c >= 0x80) {
            *end++ = (char)*c;
        } else if (*c != '_' && *c != ' ') {
            end += snprintf(end, 10, "[%c%c][ _]*", isalnum(*c) ? toupper(*c) : '\\', tolower(*c));
        }
    }
    memcpy(end, ")$", 3);
    cJSON *spellings = schema("{'type': 'string'}");
    cJSON_AddStringToObject(spellings, "pattern", pattern);
    free(pattern);
    return either(names, spellings);
}

static cJSON *plain_schema(const mane_param *param) {
    switch (param->kind) {
    case MANE_BOOL:
        return schema("{'type': 'boolean'}");
    case MANE_INT:
    case MANE_FLOAT:
        return number_schema(param);
    case MANE_VEC3: {
        cJSON *triple = schema("{'type': 'array', 'minItems': 3, 'maxItems': 3}");
        cJSON_AddItemToObject(triple, "items", number_schema(param));
        return param->flags & MANE_PARAM_UNIFORM ? either(triple, number_schema(param)) : triple;
    }
    case MANE_JSON:
        return schema("{}");
    case MANE_ENUM:
        return enum_schema(param->choices);
    case MANE_RAMP:
        return pairs_schema("{'type': 'number', 'minimum': 0, 'maximum': 1}", number_schema(param));
    default:
        return schema("{'type': 'string'}");
    }
}

/* Takes the schema of its "value". */
static cJSON *product_schema(const mane_param *param, cJSON *value) {
    static const char setting[] = "{'$ref': '#/definitions/expression'}";
    cJSON *product = schema("{'type': 'object', 'required': ['value'], 'additionalProperties': "
                            "false, 'properties': {}}");
    cJSON *factors = member(product, "properties");
    cJSON_AddItemToObject(factors, "value", value);
    cJSON_AddItemToObject(factors, "channel",
                          either(schema("{'type': 'string'}"), schema("%s", setting)));
    if (param->flags & MANE_PARAM_RAMPED) {
        cJSON_AddItemToObject(
            factors, "curve",
            either(plain_schema(&(mane_param){.kind = MANE_RAMP}), schema("%s", setting)));
    }
    return product;
}

static cJSON *param_schema(const mane_param *param) {
    cJSON *value = plain_schema(param);
    if (accepts_keys(param)) {
        cJSON *keyed =
            schema("{'type': 'object', 'required': ['keys'], 'additionalProperties': false,"
                   " 'properties': {}}");
        cJSON_AddItemToObject(member(keyed, "properties"), "keys",
                              pairs_schema("{'type': 'number'}", plain_schema(param)));
        cJSON_AddItemToObject(member(keyed, "properties"), "interpolation",
                              enum_schema("linear|smooth|step"));
        value = either(value, keyed);
    }
    if (param->kind != MANE_JSON) {
        value = either(value, schema("{'$ref': '#/definitions/expression'}"));
    }
    if (param->flags & MANE_PARAM_MAPPED) {
        value = either(value, product_schema(param, cJSON_Duplicate(value, true)));
    }
    if (param->default_json) {
        cJSON_AddItemToObject(value, "default", describe_default(param));
    }
    return value;
}

static void require(cJSON *object, const char *name) {
    cJSON *names = member(object, "required");
    names = names ? names : cJSON_AddArrayToObject(object, "required");
    cJSON_AddItemToArray(names, cJSON_CreateString(name));
}

/* Adds a port or a parameter to the rule's "inputs" or "params". */
static void add_member(cJSON *rule, const char *group, const char *name, const char *help,
                       bool required, cJSON *value) {
    cJSON *members = member(member(rule, "properties"), group);
    cJSON_AddStringToObject(value, "description", help);
    cJSON_AddItemToObject(member(members, "properties"), name, value);
    if (required && !member(members, "required")) {
        require(rule, group);
    }
    if (required) {
        require(members, name);
    }
}

static void require_unless_bypassed(cJSON *rule, const char *param) {
    if (!member(rule, "else")) {
        cJSON_AddItemToObject(
            rule, "if",
            schema(
                "{'required': ['bypass'], 'properties': {'bypass': {'not': {'const': false}}}}"));
        cJSON_AddItemToObject(rule, "else",
                              schema("{'required': ['params'], 'properties': {'params': {}}}"));
    }
    require(member(rule, "else/properties/params"), param);
}

static cJSON *operator_rule(const mane_operator *op) {
    cJSON *rule =
        schema("{'if': {'required': ['op'%s], 'properties': {'op': {}, 'version': {'const': %u}}},"
               " 'then': {'properties': {"
               "  'inputs': {'additionalProperties': false, 'properties': {}},"
               "  'params': {'additionalProperties': false, 'properties': {}}}}}",
               op->version == 1 ? "" : ", 'version'", op->version);
    cJSON_AddStringToObject(member(rule, "if/properties/op"), "const", op->name);
    cJSON *then = member(rule, "then");
    cJSON_AddStringToObject(then, "description", op->help);
    const mane_port *port = NULL;
    for (size_t i = 0; (port = mane_operator_input(op, i)); i++) {
        cJSON *links = port->flags & MANE_PORT_LIST
                           ? schema("{'type': ['string', 'array'], 'items': {'type': 'string'}}")
                           : schema("{'type': 'string'}");
        add_member(then, "inputs", port->name, port->help, !(port->flags & MANE_PORT_OPTIONAL),
                   links);
    }
    const mane_param *param = NULL;
    for (size_t i = 0; (param = mane_operator_param(op, i)); i++) {
        add_member(then, "params", param->name, param->help, false, param_schema(param));
        if (param->flags & MANE_PARAM_REQUIRED) {
            require_unless_bypassed(then, param->name);
        }
    }
    return rule;
}

static mane_status print_schema(session *self) {
    cJSON *root = schema("%s", graph_schema);
    cJSON *scene = member(root, "properties/scene/properties");
    cJSON_AddItemToObject(scene, "units", enum_schema("cm|mm|m|in"));
    cJSON_AddItemToObject(scene, "up", enum_schema("y|z"));
    cJSON *interface = schema("%s", interface_schema);
    cJSON_AddItemToObject(member(interface, "properties/params/additionalProperties/properties"),
                          "type", enum_schema("bool|int|float|vec3|string|path|enum|ramp|channel"));
    cJSON_AddItemToObject(member(root, "properties"), "interface", interface);
    cJSON *node = member(root, "definitions/node");
    const mane_operator *op = NULL;
    for (size_t i = 0; (op = mane_engine_operator(self->engine, i)); i++) {
        cJSON_AddItemToArray(member(node, "allOf"), operator_rule(op));
        if (op == mane_engine_find_operator(self->engine, op->name, 0, NULL)) {
            cJSON_AddItemToArray(member(node, "properties/op/enum"), cJSON_CreateString(op->name));
        }
    }
    print_json(root);
    return MANE_OK;
}

const command schema_command = {.name = "schema",
                                .operands = "",
                                .summary = "Print the JSON Schema of graphs.",
                                .run = print_schema};
