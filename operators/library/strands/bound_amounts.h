/* Lets `evaluate` reuse what `bind` made of one amount, while that and its maps stay the same.
 * `sibling` is the attribute that its NAME_channel names, or "". */
#ifndef MANE_STRANDS_BOUND_AMOUNTS_H
#define MANE_STRANDS_BOUND_AMOUNTS_H

#include "strands/maps.h"

bool remember_amount(mane_call *call, mane_value *binding, const mane_value *geometry,
                     const char *name, const char *sibling);

bool amount_is_as_bound(mane_call *call, const mane_value *geometry, const char *name,
                        const char *sibling);

#endif
