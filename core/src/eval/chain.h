/* Chains of kernels: see "Tiles" in plugin.h. A pending value points to the link that computes its
 * array, and each link to the one before it. Pending values never leave their plan, and a link
 * lasts as long as its call, which its task keeps open until the consumers are done. */
#ifndef MANE_EVAL_CHAIN_H
#define MANE_EVAL_CHAIN_H

#include "eval/call.h"

typedef struct chain_link {
    call *owner;
    mane_kernel kernel; /* without `run` in a link that loads `stored` */
    const mane_array *stored;
    const mane_tiling *tiling;
    const mane_value *value; /* that it completes; NULL in a visit */
    const int32_t *offsets;  /* of its output; NULL in a visit */
    size_t row_count;
    const struct chain_link *source; /* or NULL */
    size_t depth;                    /* the links before it */
} chain_link;

/* Runs a chain that ends in a link without output, on the rows listed or else on all. */
bool chain_visit(call *runner, const chain_link *last, const int32_t *rows, size_t row_count);

/* The value itself, or for a pending one a copy with its array, which the call holds. NULL for NULL
 * and after a failure. */
const mane_value *chain_settle(call *runner, const mane_value *value);

#endif
