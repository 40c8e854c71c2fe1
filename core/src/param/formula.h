/* Parameters that are written as {"expr": ...}, and the units and settings of the file around. */
#ifndef MANE_PARAM_FORMULA_H
#define MANE_PARAM_FORMULA_H

#include "expression/expression.h"
#include "param/param.h"

enum { NAME_OF_FRAME, NAME_OF_TIME, NAME_OF_FIRST_SETTING };

/* It must last as long as the values that are parsed in it. */
struct param_scope {
    const mane_scene *scene;
    double units_per_cm; /* of the numbers in this file */
    const mane_param *settings;
    const param_value *values; /* in the scene's units */
    size_t setting_count;
    const expression_name *names; /* frame, time, and then the settings */
};

/* An expression that an operator computes for each element, since it may read attributes. */
struct element_formula {
    const char *text;
    const param_scope *scope;
    size_t setting_count; /* that the scope had by then */
    bool is_animated;     /* by a setting */
    bool reads_channels;  /* of a setting */
    size_t map_count;     /* how often it mentions settings with maps, directly or through them */
};

/* The power of length that a value of this parameter has. */
static inline int length_power(const mane_param *param) {
    return param->flags & MANE_PARAM_PLACE ? 1 : param->cm_power;
}

/* Whether the node reads a setting that differs from place to place. */
static inline bool reads_maps(const expression_node *at, const param_scope *scope) {
    return at->op == EXPRESSION_NAME && at->index >= NAME_OF_FIRST_SETTING &&
           scope->values[at->index - NAME_OF_FIRST_SETTING].map;
}

/* Converts a number that is a length to `cm_power`. */
double convert_length(double number, int cm_power, double from_per_cm, double to_per_cm);

/* As param_fault(), for one component. */
char *number_fault(const mane_param *param, double number);

/* A setting at a frame, in the units of its file. */
void setting_numbers_at(const param_scope *scope, size_t index, double frame, double numbers[3]);

/* Returns the number of nodes, or 0 after reporting why not. */
size_t formula_parse_text(const cJSON *source, const expression_name *names, size_t name_count,
                          expression_node nodes[EXPRESSION_MAX_NODES], problems *found);

/* Gives `value` its numbers at the rest frame, and a formula if they change with the frame. */
bool formula_parse(arena *memory, const mane_param *param, const cJSON *item,
                   const param_scope *scope, param_value *value, problems *found);

/* Which setting the item is, if it is {"expr": "$name"} and no more; or -1. */
int formula_sole_setting(const cJSON *item, const param_scope *scope);

#endif
