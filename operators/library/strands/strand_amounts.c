#include "strands/strand_amounts.h"

#include <stdio.h>

bool read_strand_amount(mane_call *call, const mane_value *curves, const char *name,
                        mapped_param *out) {
    static const float flat[][2] = {{0, 1}};
    char map_name[128];
    (void)snprintf(map_name, sizeof map_name, "%s_channel", name);
    *out = (mapped_param){.value = param_float(call, name), .ramp = {flat, 1}};
    if (!read_channel(call, curves, map_name, &out->channel)) {
        return false;
    }
    if (!out->channel.per_point) {
        return true;
    }
    curves_view hair = view_curves(call, curves);
    float *at_roots = mane_scratch(call, hair.curve_count, sizeof *at_roots);
    for (size_t i = 0; at_roots && i < hair.curve_count; i++) {
        at_roots[i] = curve_point_count(&hair, i) ? out->channel.per_point[hair.offsets[i]] : 0;
    }
    out->channel = (channel){.per_curve = at_roots};
    return at_roots != NULL;
}
