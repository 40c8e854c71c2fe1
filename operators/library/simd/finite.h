/* The engine scans each new array for NaNs and infinities, which costs a second pass through main
 * memory. An operator avoids that pass by summing what it writes: if the sum is finite, so is every
 * term. If the sum merely overflows, the engine does its own scan. */
#ifndef MANE_SIMD_FINITE_H
#define MANE_SIMD_FINITE_H

#include "mane/geometry.h"
#include "math/quad.h"
#include "simd/lanes.h"

#include <stdatomic.h>

static inline void watch_quad(atomic_bool *overflowed, quad sum) {
    if (!isfinite(quad_sum(sum))) {
        *overflowed = true;
    }
}

LANE_INLINE void watch_lanes(atomic_bool *overflowed, vfloat sum) {
    if (vint_any(~(vfloat_abs(sum) < INFINITY))) {
        *overflowed = true;
    }
}

/* Call it once every number of the array has been added to the sum. */
static inline void vouch_finite(const mane_call *call, const mane_value *value, const char *domain,
                                const char *name, bool overflowed) {
    if (!overflowed) {
        mane_mark_checked(call, mane_get(call, value, domain, name), MANE_STAMP_FINITE);
    }
}

#endif
