/* mane_amounts(), for third parties: an amount multiplied out into one array. */
#include "geometry/types.h"
#include "strands/maps.h"
#include "strands/strands.h"
#include "values/attributes.h"

#include <string.h>

static void fill_strand(const mapped_param *amount, const curves_view *hair, size_t strand,
                        float *values) {
    size_t first = (size_t)hair->offsets[strand];
    size_t count = curve_point_count(hair, strand);
    float length = 0;
    for (size_t i = first; i < first + count; i++) {
        length += amount->ramp_varies && i > first ? vec3_distance(hair->P[i], hair->P[i - 1]) : 0;
        values[i] = length;
    }
    for (size_t i = first; i < first + count; i++) {
        values[i] = mapped_at(amount, strand, i, length > 0 ? values[i] / length : 0);
    }
}

static bool fill_curves(mane_call *call, const mane_value *curves, const mapped_param *amount,
                        bool by_point, float *values) {
    curves = by_point && amount->ramp_varies ? mane_settle(call, curves) : curves;
    if (!curves) {
        return false;
    }
    curves_view hair = view_curves(call, curves);
    for (size_t strand = 0; strand < hair.curve_count; strand++) {
        if (by_point) {
            fill_strand(amount, &hair, strand, values);
        } else {
            bool readable = curve_point_count(&hair, strand) || !amount->channel.per_point;
            values[strand] =
                readable ? mapped_at(amount, strand, (size_t)hair.offsets[strand], 0) : 0;
        }
    }
    return true;
}

const float *read_amounts(mane_call *call, const mane_value *geometry, const char *name,
                          const char *domain) {
    bool on_curves = value_is(call, geometry, MANE_CURVES);
    bool by_point = strcmp(domain, MANE_POINT) == 0;
    if (!by_point && !(on_curves && strcmp(domain, MANE_CURVE) == 0)) {
        mane_fail(call, "operator fault: the type %s has no amounts on the domain \"%s\"",
                  mane_type_of(call, geometry), domain);
        return NULL;
    }
    size_t count = domain_count(call, geometry, domain);
    float *values = mane_scratch(call, count, sizeof *values);
    mapped_param amount;
    if (!values || !read_amount(call, geometry, name, &amount) ||
        (on_curves && !fill_curves(call, geometry, &amount, by_point, values))) {
        return NULL;
    }
    const mane_map *map = mane_param_map(call, name);
    for (size_t i = 0; i < count; i++) {
        float value = on_curves ? values[i] : mapped_at(&amount, 0, i, 0);
        values[i] = map ? clamp_float(value, map->min, map->max) : value;
    }
    return values;
}
