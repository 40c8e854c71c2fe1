/* Each output is validated once, so that operators can trust their inputs. */
#ifndef MANE_EVAL_VALIDATE_H
#define MANE_EVAL_VALIDATE_H

#include "eval/call.h"

/* Checks a value, and those it refers to, against the rules of its type. */
bool validate_value(call *self, const mane_value *value);

#endif
