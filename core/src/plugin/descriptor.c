#include "plugin/descriptor.h"

#include "util/sized.h"

#include <ctype.h>

enum { MOST_MEMBERS = 4096 };

bool is_identifier(const char *name) {
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    return name && name[0] && name[strspn(name, allowed)] == '\0';
}

static void *copy_members(arena *memory, size_t size, const void *given, size_t given_size,
                          size_t count) {
    char *copies = arena_alloc(memory, count, size);
    for (size_t i = 0; given && i < count; i++) {
        copy_sized(copies + i * size, size, (const char *)given + i * given_size, given_size);
    }
    return copies;
}

MANE_PRINTF(2) static bool malformed(text *why_not, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_addv(why_not, format, arguments);
    va_end(arguments);
    return false;
}

void fill_in_words(arena *memory, const char *name, const char **label, const char **help) {
    if (!*label) {
        char *words = arena_string(memory, name);
        for (char *gap = strchr(words, '_'); gap; gap = strchr(gap, '_')) {
            *gap = ' ';
        }
        words[0] = (char)toupper((unsigned char)words[0]);
        *label = words;
    }
    *help = *help ? *help : "";
}

static bool adopt_ports(arena *memory, const mane_port **ports, size_t count, size_t given_size,
                        text *why_not) {
    mane_port *copies = copy_members(memory, sizeof *copies, *ports, given_size, count);
    *ports = copies;
    for (size_t i = 0; i < count; i++) {
        if (!is_identifier(copies[i].name) || find_port(copies, i, copies[i].name) >= 0) {
            return malformed(why_not, "port %zu needs a name of its own", i + 1);
        }
        fill_in_words(memory, copies[i].name, &copies[i].label, &copies[i].help);
    }
    return true;
}

static bool check_port_types(const mane_operator *op, text *why_not) {
    for (size_t i = 0; i < op->input_count; i++) {
        if (!op->inputs[i].type) {
            return malformed(why_not, "input \"%s\" has no type", op->inputs[i].name);
        }
    }
    for (size_t i = 0; i < op->output_count; i++) {
        const mane_port *output = &op->outputs[i];
        int passed = output->passes ? find_port(op->inputs, op->input_count, output->passes) : -1;
        if (output->passes && passed < 0) {
            return malformed(why_not, "output \"%s\" passes \"%s\", which is no input",
                             output->name, output->passes);
        }
        if (output->type ? !is_identifier(output->type)
                         : passed < 0 || op->inputs[passed].flags & MANE_PORT_OPTIONAL) {
            return malformed(why_not, "output \"%s\" needs one type, or to pass a required input",
                             output->name);
        }
    }
    return true;
}

static bool check_param(const mane_param *param, text *why_not) {
    if ((unsigned)param->kind > MANE_JSON) {
        return malformed(why_not, "parameter \"%s\" is of a kind that needs a later Mane",
                         param->name);
    }
    if (param->kind == MANE_ENUM && !param->choices) {
        return malformed(why_not, "enum parameter \"%s\" has no choices", param->name);
    }
    if (param->flags & (MANE_PARAM_MAPPED | MANE_PARAM_RAMPED) &&
        !(param->flags & MANE_PARAM_MAPPED && param->kind == MANE_FLOAT)) {
        return malformed(why_not, "amount \"%s\" must be a float with MANE_PARAM_MAPPED",
                         param->name);
    }
    if (!(param->min <= param->max)) {
        return malformed(why_not, "parameter \"%s\" has a min above its max", param->name);
    }
    return true;
}

static bool adopt_params(arena *memory, registered_operator *adopted, text *why_not) {
    mane_operator *op = &adopted->descriptor;
    mane_param *params =
        copy_members(memory, sizeof *params, op->params, op->param_size, op->param_count);
    param_value *defaults = arena_new(memory, param_value, op->param_count);
    op->params = params;
    adopted->defaults = defaults;
    for (size_t i = 0; i < op->param_count; i++) {
        if (!is_identifier(params[i].name) || find_param(params, i, params[i].name) >= 0) {
            return malformed(why_not, "parameter %zu needs a name of its own", i + 1);
        }
        fill_in_words(memory, params[i].name, &params[i].label, &params[i].help);
        if (!check_param(&params[i], why_not) ||
            !param_parse_default(memory, &params[i], &defaults[i], why_not)) {
            return false;
        }
    }
    return true;
}

static bool check_members(const void *members, size_t count, size_t size, size_t smallest_size) {
    return count == 0 || (members && count <= MOST_MEMBERS && size >= smallest_size);
}

static bool check_shape(const mane_operator *op, text *why_not) {
    if (!check_members(op->inputs, op->input_count, op->port_size, offsetof(mane_port, help)) ||
        !check_members(op->outputs, op->output_count, op->port_size, offsetof(mane_port, help)) ||
        !check_members(op->params, op->param_count, op->param_size, offsetof(mane_param, help))) {
        return malformed(why_not, "its ports or parameters have a wrong pointer, count or size");
    }
    if (is_sink(op) ? op->evaluate || op->step || op->output_count
                    : !op->evaluate || op->begin || op->end || !op->output_count) {
        return malformed(why_not, "it needs either `evaluate` and outputs, or `frame` and none");
    }
    return true;
}

registered_operator *adopt_operator(arena *memory, const mane_operator *given, text *why_not) {
    if (!given || given->struct_size < offsetof(mane_operator, begin)) {
        malformed(why_not, "an operator's struct_size is too small; use MANE_OPERATOR_SIZES");
        return NULL;
    }
    registered_operator *adopted = arena_new(memory, registered_operator, 1);
    mane_operator *op = &adopted->descriptor;
    copy_sized(op, sizeof *op, given, given->struct_size);
    if (!is_identifier(op->name)) {
        malformed(why_not, "an operator's name is not made of letters, digits and underscores");
        return NULL;
    }
    text_addf(why_not, "operator \"%s\" is malformed: ", op->name);
    if (!check_shape(op, why_not) ||
        !adopt_ports(memory, &op->inputs, op->input_count, op->port_size, why_not) ||
        !adopt_ports(memory, &op->outputs, op->output_count, op->port_size, why_not) ||
        !check_port_types(op, why_not) || !adopt_params(memory, adopted, why_not)) {
        return NULL;
    }
    fill_in_words(memory, op->name, &op->label, &op->help);
    op->version = op->version ? op->version : 1;
    op->struct_size = sizeof(mane_operator);
    op->port_size = sizeof(mane_port);
    op->param_size = sizeof(mane_param);
    return adopted;
}

const mane_port *mane_operator_input(const mane_operator *op, size_t index) {
    return index < op->input_count ? &op->inputs[index] : NULL;
}

const mane_port *mane_operator_output(const mane_operator *op, size_t index) {
    return index < op->output_count ? &op->outputs[index] : NULL;
}

const mane_param *mane_operator_param(const mane_operator *op, size_t index) {
    return index < op->param_count ? &op->params[index] : NULL;
}

const char *mane_operator_plugin(const mane_operator *op) {
    return ((const registered_operator *)op)->from->path;
}
