/* Runs the parameter `expr` on the input `geometry`, for both of this plugin's operators. What
 * reads neither the time, an animated setting nor the present pose is computed once, when binding.
 */
#ifndef MANE_EXPRESSION_COMPUTE_H
#define MANE_EXPRESSION_COMPUTE_H

#include "names.h"

extern const mane_operator expression_operator, amount_operator;

typedef struct computation {
    const mane_value *geometry; /* from with_computed_names() */
    const char *domain;
    uint32_t components;       /* 0: the expression's own count */
    int length_power;          /* of the result */
    const number_range *range; /* of a result that must be one number; or NULL */
} computation;

/* A record whose one attribute is the result. NULL after a failure. */
mane_value *compute(mane_call *call, computation job);

/* Computes a record from the geometry. NULL after a failure, and for NULL. */
typedef const mane_value *computer(mane_call *call, const mane_value *geometry);

bool declare_expression(mane_call *call);
bool bind_at_rest(mane_call *call, computer *compute_on);
const mane_value *result_at_rest(mane_call *call, computer *compute_on);

/* Whether the expression mentions a point attribute of these curves, or `written` is one. */
bool differs_along_strands(mane_call *call, const mane_value *hair, const char *written);

#endif
