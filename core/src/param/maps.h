/* Amounts: floats that may differ across their node's input, written as an expression that reads
 * attributes, or as {"value": ..., "channel": ..., "curve": ...}. */
#ifndef MANE_PARAM_MAPS_H
#define MANE_PARAM_MAPS_H

#include "param/formula.h"

/* As param_parse_in(), for every form that a graph may give. An amount that an expression computes
 * has the number 1. */
bool param_parse_mapped(const param_scope *scope, arena *memory, const mane_param *param,
                        const cJSON *item, param_value *value, problems *found);

#endif
