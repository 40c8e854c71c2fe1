/* The binding refers to "derived", a rest cache of the results. */
#include "values/derived.h"

#include "values/attributes.h"
#include "values/rest_cache.h"

bool bind_derived(mane_call *call, mane_value *binding, const char *port, derive_fn *derive) {
    const mane_value *input = mane_input(call, port);
    const mane_value *sources = arrays_but_points(call, input);
    mane_value *derived = mane_create(call, MANE_RECORD);
    const mane_attribute *next = NULL;
    for (size_t i = 0; (next = mane_attribute_at(call, sources, i)); i++) {
        if (next->domain[0] != '\0' && !derive(call, binding, next, derived)) {
            return false;
        }
    }
    int32_t count = (int32_t)array_count(call, input, MANE_POINT, "P");
    return keep_rest_sources(call, derived, 0, sources) &&
           keep_table(call, binding, "derived_point_count", &count, 1, sizeof count) &&
           mane_refer(call, binding, "derived", derived);
}

static bool check_topology(mane_call *call, const char *port, const mane_value *derived) {
    const mane_value *input = mane_input(call, port);
    const int32_t *rest = array_data(call, mane_binding(call), MANE_WHOLE, "derived_point_count");
    size_t count = array_count(call, input, MANE_POINT, "P");
    if (!check_bound_count(call, port, "points", count, (size_t)*rest)) {
        return false;
    }
    const char *tables[] = {"offsets", "vertices"};
    for (size_t i = 0; i < MANE_COUNT(tables); i++) {
        const mane_array *table = mane_get(call, input, MANE_WHOLE, tables[i]);
        if (table && !unchanged_since_rest(call, derived, 0, MANE_WHOLE, tables[i], table)) {
            return mane_fail(call,
                             "%s has other %s than at the rest frame; it must keep its topology "
                             "through the shot",
                             port, value_is(call, input, MANE_CURVES) ? "strands" : "faces");
        }
    }
    return true;
}

bool add_derived(mane_call *call, const char *port, derive_fn *derive, mane_value *out) {
    const mane_value *binding = mane_binding(call);
    const mane_value *derived = mane_referred(call, binding, "derived");
    if (!check_topology(call, port, derived)) {
        return false;
    }
    const mane_attribute *next = NULL;
    for (size_t i = 0; (next = mane_attribute_at(call, mane_input(call, port), i)); i++) {
        if (next->domain[0] != '\0' &&
            !(unchanged_since_rest(call, derived, 0, next->domain, next->name, next->array)
                  ? mane_share(call, out, next->domain, next->name,
                               mane_get(call, derived, next->domain, next->name))
                  : derive(call, binding, next, out))) {
            return false;
        }
    }
    return true;
}
