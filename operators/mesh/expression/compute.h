/* Runs the parameter `expr` on the input `geometry`, for both of this plugin's operators. What
 * reads neither the time, an animated setting, a setting's channel nor the present pose is computed
 * once, when binding.
 */
#ifndef MANE_EXPRESSION_COMPUTE_H
#define MANE_EXPRESSION_COMPUTE_H

#include "names.h"

extern const mane_operator expression_operator, amount_operator;

typedef struct computation {
    expression_context context;
    const mane_value *geometry; /* from with_computed_names() and with_mapped_settings() */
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
bool differs_along_strands(mane_call *call, const char *text, const mane_value *hair,
                           const char *written);

/* Takes a length to that power from the units of the expression's file to the scene's. */
double to_scene_units(const expression_context *context, int length_power);

#endif
