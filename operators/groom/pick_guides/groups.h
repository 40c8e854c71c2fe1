/* Sorts strands into groups of like place and shape, by k-means. */
#ifndef MANE_PICK_GUIDES_GROUPS_H
#define MANE_PICK_GUIDES_GROUPS_H

#include "strands/sample.h"

/* In scratch memory. */
typedef struct groups {
    size_t count;
    int32_t *leaders;   /* rising: the strand that is nearest to each group's mean */
    int32_t *of_strand; /* -1 for a strand that was not looked at, or has under two points */
} groups;

/* Fewer than `wanted` only if the strands are. `shape_weight` is that of the shape against the
 * root. */
bool find_groups(mane_call *call, const curves_view *hair, size_t wanted, float shape_weight,
                 groups *out);

#endif
