#include "strands/bound_amounts.h"

#include "values/attributes.h"
#include "values/rest_cache.h"

static const char *const FACTORS[] = {"sibling", "channel", "computed"};

typedef struct factors {
    const mane_array *arrays[MANE_COUNT(FACTORS)]; /* NULL where there is none */
} factors;

static const mane_array *named(mane_call *call, const mane_value *geometry, const char *name) {
    const mane_array *per_point = mane_get(call, geometry, MANE_POINT, name);
    return per_point ? per_point : mane_get(call, geometry, MANE_CURVE, name);
}

static factors find_factors(mane_call *call, const mane_value *geometry, const char *name,
                            const char *sibling) {
    const mane_map *map = mane_param_map(call, name);
    return (factors){{named(call, geometry, sibling),
                      map ? named(call, geometry, map->channel) : NULL,
                      map && map->computed ? map->computed->array : NULL}};
}

bool remember_amount(mane_call *call, mane_value *binding, const mane_value *geometry,
                     const char *name, const char *sibling) {
    factors now = find_factors(call, geometry, name, sibling);
    mane_value *sources = mane_create(call, MANE_RECORD);
    for (size_t i = 0; i < MANE_COUNT(FACTORS); i++) {
        if (!mane_share(call, sources, MANE_WHOLE, FACTORS[i], now.arrays[i])) {
            return false;
        }
    }
    float value = param_float(call, name);
    return keep_table(call, binding, "bound_amount", &value, 1, sizeof value) &&
           keep_rest_sources(call, binding, 0, sources);
}

bool amount_is_as_bound(mane_call *call, const mane_value *geometry, const char *name,
                        const char *sibling) {
    const mane_value *binding = mane_binding(call);
    const float *value = array_data(call, binding, MANE_WHOLE, "bound_amount");
    factors now = find_factors(call, geometry, name, sibling);
    bool same = *value == param_float(call, name);
    for (size_t i = 0; same && i < MANE_COUNT(FACTORS); i++) {
        same = unchanged_since_rest(call, binding, 0, MANE_WHOLE, FACTORS[i], now.arrays[i]);
    }
    return same;
}
