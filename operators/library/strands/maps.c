#include "strands/maps.h"

#include "values/attributes.h"

#include <stdio.h>
#include <string.h>

const float *channel_floats(mane_call *call, const mane_array *array, const char *name,
                            const char *param) {
    if (array->components != 1) {
        mane_fail(call, "%s: attribute \"%s\" has %u components; name one with a single number",
                  param, name, array->components);
        return NULL;
    }
    const float *floats = array->data;
    if (array->scalar != MANE_F32) {
        float *converted = mane_scratch(call, array->count, sizeof *converted);
        for (size_t i = 0; converted && i < array->count; i++) {
            converted[i] = (float)array_number(array, i);
        }
        floats = converted;
    }
    return floats;
}

bool fail_missing_attribute(mane_call *call, const mane_value *value, const char *param,
                            const char *name) {
    char present[512] = "";
    size_t used = 0;
    const mane_attribute *attribute = NULL;
    for (size_t i = 0; used < sizeof present && (attribute = mane_attribute_at(call, value, i));
         i++) {
        if (attribute->domain[0] != '\0' && strcmp(attribute->name, name) == 0) {
            return mane_fail(call, "%s: \"%s\" is a %s attribute, which cannot serve here", param,
                             name, attribute->domain);
        }
        if (attribute->domain[0] != '\0' && attribute->array->components == 1) {
            used += (size_t)snprintf(present + used, sizeof present - used, "%s%s",
                                     used ? ", " : "", attribute->name);
        }
    }
    return mane_fail(call, "%s: the input has no attribute \"%s\"; it has %s", param, name,
                     used ? present : "none that could serve");
}

bool fail_missing_channel(mane_call *call, const mane_value *value, const char *param) {
    return fail_missing_attribute(call, value, param, mane_param_text(call, param));
}

static bool find_channel(mane_call *call, const mane_value *curves, const char *param,
                         const char *name, channel *out) {
    *out = (channel){0};
    if (name[0] == '\0') {
        return true;
    }
    const mane_array *per_point = mane_get(call, curves, MANE_POINT, name);
    const mane_array *array = per_point ? per_point : mane_get(call, curves, MANE_CURVE, name);
    if (!array) {
        return fail_missing_attribute(call, curves, param, name);
    }
    const float *floats = channel_floats(call, array, name, param);
    *(per_point ? &out->per_point : &out->per_curve) = floats;
    return floats != NULL;
}

bool read_channel(mane_call *call, const mane_value *curves, const char *param, channel *out) {
    return find_channel(call, curves, param, mane_param_text(call, param), out);
}

static bool multiply_channel(mane_call *call, const mane_value *geometry, channel factor,
                             channel *into) {
    channel first = *into;
    if (!has_values(factor) || !has_values(first)) {
        *into = has_values(factor) ? factor : first;
        return true;
    }
    bool by_point = first.per_point || factor.per_point;
    bool by_curve = first.per_curve || factor.per_curve;
    size_t count = domain_count(call, geometry, by_point ? MANE_POINT : MANE_CURVE);
    const int32_t *offsets = array_data(call, geometry, MANE_WHOLE, "offsets");
    float *product = mane_scratch(call, count, sizeof *product);
    for (size_t i = 0, curve = 0; product && i < count; i++) {
        while (by_point && by_curve && (size_t)offsets[curve + 1] <= i) {
            curve++;
        }
        curve = by_point ? curve : i;
        product[i] = channel_at(first, curve, i, 1) * channel_at(factor, curve, i, 1);
    }
    *into = by_point ? (channel){.per_point = product} : (channel){.per_curve = product};
    return product != NULL;
}

static bool varies(mane_ramp ramp) {
    for (size_t i = 1; i < ramp.count; i++) {
        if (ramp.points[i][1] != ramp.points[0][1]) {
            return true;
        }
    }
    return false;
}

/* Two ramps that both vary have a curved product, which is sampled. */
bool multiply_ramp(mane_call *call, mane_ramp factor, mapped_param *into) {
    enum { SAMPLES = 129 };
    mane_ramp first = into->ramp;
    if (!into->ramp_varies && first.points[0][1] == 1) {
        into->ramp = factor;
    } else if (varies(factor) || factor.points[0][1] != 1) {
        float(*points)[2] = mane_scratch(call, SAMPLES, sizeof *points);
        for (size_t i = 0; points && i < SAMPLES; i++) {
            float u = points[i][0] = (float)i / (SAMPLES - 1);
            points[i][1] = mane_ramp_at(first, u) * mane_ramp_at(factor, u);
        }
        into->ramp = points ? (mane_ramp){(const float(*)[2])points, SAMPLES} : first;
    }
    into->ramp_varies = varies(into->ramp);
    return !mane_stopped(call);
}

static bool read_computed(mane_call *call, const mane_value *geometry, const char *name,
                          const mane_attribute *computed, channel *out) {
    size_t count = domain_count(call, geometry, computed->domain);
    bool by_point = strcmp(computed->domain, MANE_POINT) == 0;
    *(by_point ? &out->per_point : &out->per_curve) = computed->array->data;
    return count == computed->array->count ||
           mane_fail(call,
                     "\"%s\" is computed at the rest frame, for %zu %ss, but the input now has "
                     "%zu; write it with an `expression` node whose `pose` is `animated`",
                     name, computed->array->count, computed->domain, count);
}

bool read_amount(mane_call *call, const mane_value *geometry, const char *name, mapped_param *out) {
    static const float flat[][2] = {{0, 1}};
    *out = (mapped_param){.value = param_float(call, name), .ramp = {flat, 1}};
    const mane_map *map = mane_param_map(call, name);
    channel named;
    return !map ||
           ((!map->computed || read_computed(call, geometry, name, map->computed, &out->channel)) &&
            find_channel(call, geometry, name, map->channel, &named) &&
            multiply_channel(call, geometry, named, &out->channel) &&
            multiply_ramp(call, map->curve, out));
}

bool read_channelled_amount(mane_call *call, const mane_value *geometry, const char *name,
                            mapped_param *out) {
    char sibling[128];
    (void)snprintf(sibling, sizeof sibling, "%s_channel", name);
    channel named;
    return read_amount(call, geometry, name, out) &&
           read_channel(call, geometry, sibling, &named) &&
           multiply_channel(call, geometry, named, &out->channel);
}

bool read_mapped_param(mane_call *call, const mane_value *curves, const char *name,
                       mapped_param *out) {
    char sibling[128];
    (void)snprintf(sibling, sizeof sibling, "%s_curve", name);
    return read_channelled_amount(call, curves, name, out) &&
           multiply_ramp(call, mane_param_ramp(call, sibling), out);
}

float typical_amount(mane_call *call, const char *name) {
    const mane_map *map = mane_param_map(call, name);
    const mane_array *values = map && map->computed ? map->computed->array : NULL;
    if (!values || values->count == 0) {
        return param_float(call, name);
    }
    double sum = 0;
    for (size_t i = 0; i < values->count; i++) {
        sum += ((const float *)values->data)[i];
    }
    return (float)(sum / (double)values->count);
}
