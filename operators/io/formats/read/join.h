#ifndef MANE_FORMATS_JOIN_H
#define MANE_FORMATS_JOIN_H

#include "mane/plugin.h"

/* One or more checked values of one type as one. An attribute gets a type that holds the numbers of
 * all of them, and is zero where it is lacking. */
mane_value *join_values(mane_call *call, const mane_value **parts, size_t count);

#endif
