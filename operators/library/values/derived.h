/* For operators that rebuild every attribute of an input by one rule fixed at rest. Most attributes
 * never change, so `bind` derives them once, and a frame derives only those that have. */
#ifndef MANE_VALUES_DERIVED_H
#define MANE_VALUES_DERIVED_H

#include "values/geometry.h"

/* Adds what becomes of one attribute to `out`, under the same domain and name. */
typedef bool derive_fn(mane_call *call, const mane_value *binding, const mane_attribute *attribute,
                       mane_value *out);

/* Derives the attributes of the input `port`, on every domain but the whole. Call it once the
 * binding holds what `derive` needs. */
bool bind_derived(mane_call *call, mane_value *binding, const char *port, derive_fn *derive);

/* Adds them to `out` as they are at this frame. Fails when the input's topology has changed. */
bool add_derived(mane_call *call, const char *port, derive_fn *derive, mane_value *out);

#endif
