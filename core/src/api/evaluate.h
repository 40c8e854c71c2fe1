/* Requests for outputs at one frame, and the checks that runs share with them. */
#ifndef MANE_API_EVALUATE_H
#define MANE_API_EVALUATE_H

#include "eval/context.h"

mane_status check_frame(double frame, mane_error *error);

/* Returns MANE_INVALID with the reason as its message, and frees the reason. */
mane_status refuse(const mane_graph *graph, text why_not, mane_error *error);

/* "node" or "node.port", past the nodes that are bypassed. */
output_ref find_resolved_output(const mane_graph *graph, const char *name, text *why_not);

/* Several outputs at one frame, in one plan. The values are NULL after a failure. */
mane_status evaluate_outputs(mane_graph *graph, double frame, const char *const *outputs,
                             size_t count, const mane_value **values, mane_error *error);

#endif
