#include "strands/strand_amounts.h"

#include "values/attributes.h"

static bool take_at_roots(mane_call *call, const mane_value *curves, channel *map) {
    if (!map->per_point) {
        return true;
    }
    if (!value_is(call, curves, MANE_CURVES)) {
        *map = (channel){.per_curve = map->per_point};
        return true;
    }
    curves_view hair = view_curves(call, curves);
    float *at_roots = mane_scratch(call, hair.curve_count, sizeof *at_roots);
    for (size_t i = 0; at_roots && i < hair.curve_count; i++) {
        at_roots[i] = curve_point_count(&hair, i) ? map->per_point[hair.offsets[i]] : 0;
    }
    *map = (channel){.per_curve = at_roots};
    return at_roots != NULL;
}

bool read_strand_amount(mane_call *call, const mane_value *curves, const char *name,
                        mapped_param *out) {
    return read_channelled_amount(call, curves, name, out) &&
           take_at_roots(call, curves, &out->channel);
}

bool read_per_strand(mane_call *call, const mane_value *hair, const char *name, per_strand *out) {
    mapped_param amount;
    if (!read_amount(call, hair, name, &amount) || !take_at_roots(call, hair, &amount.channel)) {
        return false;
    }
    *out = (per_strand){amount.channel.per_curve, amount.value};
    const mane_map *map = mane_param_map(call, name);
    if (!map || !map->channel[0]) {
        return true; /* an expression's values have been checked */
    }
    size_t count =
        domain_count(call, hair, value_is(call, hair, MANE_CURVES) ? MANE_CURVE : MANE_POINT);
    float *each = mane_scratch(call, count, sizeof *each);
    for (size_t i = 0; each && i < count; i++) {
        each[i] = clamp_float(amount.value * out->each[i], map->min, map->max);
    }
    out->each = each;
    return each != NULL;
}
