#include "strands/maps.h"

#include <stdio.h>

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

bool fail_missing_channel(mane_call *call, const mane_value *value, const char *param) {
    char present[512] = "";
    size_t used = 0;
    const mane_attribute *attribute = NULL;
    for (size_t i = 0; used < sizeof present && (attribute = mane_attribute_at(call, value, i));
         i++) {
        if (attribute->domain[0] != '\0' && attribute->array->components == 1) {
            used += (size_t)snprintf(present + used, sizeof present - used, "%s%s",
                                     used ? ", " : "", attribute->name);
        }
    }
    return mane_fail(call, "%s: the input has no attribute \"%s\"; it has %s", param,
                     mane_param_text(call, param), used ? present : "none that could serve");
}

bool read_channel(mane_call *call, const mane_value *curves, const char *param, channel *out) {
    *out = (channel){0};
    const char *name = mane_param_text(call, param);
    if (name[0] == '\0') {
        return true;
    }
    const mane_array *per_point = mane_get(call, curves, MANE_POINT, name);
    const mane_array *array = per_point ? per_point : mane_get(call, curves, MANE_CURVE, name);
    if (!array) {
        return fail_missing_channel(call, curves, param);
    }
    const float *floats = channel_floats(call, array, name, param);
    *(per_point ? &out->per_point : &out->per_curve) = floats;
    return floats != NULL;
}

bool read_mapped_param(mane_call *call, const mane_value *curves, const char *name,
                       mapped_param *out) {
    char map_name[128];
    (void)snprintf(map_name, sizeof map_name, "%s_curve", name);
    *out =
        (mapped_param){.value = param_float(call, name), .ramp = mane_param_ramp(call, map_name)};
    for (size_t i = 1; i < out->ramp.count; i++) {
        out->ramp_varies |= out->ramp.points[i][1] != out->ramp.points[0][1];
    }
    (void)snprintf(map_name, sizeof map_name, "%s_channel", name);
    return read_channel(call, curves, map_name, &out->channel);
}
