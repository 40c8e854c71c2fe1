/* The binding refers to "derived", the results at rest, and "derived_from", the arrays that they
 * came from. */
#include "values/derived.h"

#include "values/attributes.h"

const mane_value *arrays_but_points(mane_call *call, const mane_value *value) {
    mane_value *arrays = mane_create(call, MANE_RECORD);
    const mane_attribute *next = NULL;
    for (size_t i = 0; (next = mane_attribute_at(call, value, i)); i++) {
        if (!mane_share(call, arrays, next->domain, next->name, next->array)) {
            return NULL;
        }
    }
    return mane_share(call, arrays, MANE_POINT, "P", NULL) ? arrays : NULL;
}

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
    return sources && keep_table(call, binding, "derived_point_count", &count, 1, sizeof count) &&
           mane_refer(call, binding, "derived", derived) &&
           mane_refer(call, binding, "derived_from", sources);
}

static bool check_topology(mane_call *call, const char *port, const mane_value *sources) {
    const mane_value *input = mane_input(call, port);
    const int32_t *rest = array_data(call, mane_binding(call), MANE_WHOLE, "derived_point_count");
    size_t count = array_count(call, input, MANE_POINT, "P");
    if (!check_bound_count(call, port, "points", count, (size_t)*rest)) {
        return false;
    }
    const char *tables[] = {"offsets", "vertices"};
    for (size_t i = 0; i < MANE_COUNT(tables); i++) {
        const mane_array *table = mane_get(call, input, MANE_WHOLE, tables[i]);
        if (table && !same_array(table, mane_get(call, sources, MANE_WHOLE, tables[i]))) {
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
    const mane_value *sources = mane_referred(call, binding, "derived_from");
    if (!check_topology(call, port, sources)) {
        return false;
    }
    const mane_attribute *next = NULL;
    for (size_t i = 0; (next = mane_attribute_at(call, mane_input(call, port), i)); i++) {
        if (next->domain[0] != '\0' &&
            !(same_array(next->array, mane_get(call, sources, next->domain, next->name))
                  ? mane_share(call, out, next->domain, next->name,
                               mane_get(call, derived, next->domain, next->name))
                  : derive(call, binding, next, out))) {
            return false;
        }
    }
    return true;
}
