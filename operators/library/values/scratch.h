/* Helpers for a call's scratch memory. */
#ifndef MANE_VALUES_SCRATCH_H
#define MANE_VALUES_SCRATCH_H

#include "mane/plugin.h"

#include <string.h>

static inline void *scratch_zeroed(mane_call *call, size_t count, size_t size) {
    void *items = mane_scratch(call, count, size);
    return items ? memset(items, 0, count * size) : NULL;
}

#endif
