/* Orders items along a curve that fills space, so that neighbours in the list lie close. */
#ifndef MOOV_SPACE_ORDER_H
#define MOOV_SPACE_ORDER_H

#include "mane/plugin.h"
#include "math/vec.h"

typedef struct placed_item {
    vec3 place;
    uint32_t group;
    int32_t item;
} placed_item;

/* Sorts by group, then by place. Items in one place keep their order. */
bool sort_in_space(mane_call *call, placed_item *items, size_t count);

#endif
