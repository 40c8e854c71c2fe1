/* Operators' descriptors as JSON. */
#ifndef MANE_CLI_DESCRIBE_H
#define MANE_CLI_DESCRIBE_H

#include "mane/mane.h"

#include <cJSON.h>

/* These return JSON that the caller owns. */
cJSON *describe_operator(const mane_operator *op);
cJSON *describe_operators(const mane_engine *engine);
cJSON *describe_default(const mane_param *param);
cJSON *describe_choices(const char *choices);

void print_json(cJSON *owned);
bool has_range(const mane_param *param);

/* Whether a graph with keys on the parameter is valid, even if they animate nothing. */
bool accepts_keys(const mane_param *param);

/* Turns each ' into ", so that JSON is readable as a C string. */
char *double_quoted(char *text);

#endif
