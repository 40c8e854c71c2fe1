/* Carries numbers from the domain that a source has to the one that is painted. */
#include "channel.h"

#include "values/attributes.h"
#include "values/scratch.h"

domain_kind domain_holding(const mane_call *call, const mane_value *value, const char *name) {
    for (domain_kind d = POINTS; d <= CORNERS; d++) {
        if (mane_get(call, value, domain_name(d), name)) {
            return d;
        }
    }
    return AUTO;
}

/* A running mean, so that equal numbers give exactly their value. */
static bool average_onto_sites(mane_call *call, const sites *on, domain_kind from,
                               const float *values, size_t components, float *out) {
    mesh_view mesh = view_mesh(call, on->geometry);
    int32_t *seen = scratch_zeroed(call, on->count, sizeof *seen);
    memset(out, 0, on->count * components * sizeof *out);
    for (size_t f = 0; seen && f < mesh.face_count; f++) {
        for (size_t c = (size_t)mesh.offsets[f]; c < (size_t)mesh.offsets[f + 1]; c++) {
            size_t site = element_at(&mesh, on->domain, f, c);
            const float *own = values + element_at(&mesh, from, f, c) * components;
            float share = 1 / (float)++seen[site];
            for (size_t k = 0; k < components; k++) {
                float *mean = &out[site * components + k];
                *mean = lerp_float(*mean, own[k], share);
            }
        }
    }
    return seen != NULL;
}

static void spread_over_points(const mane_call *call, const sites *on, const float *values,
                               size_t components, float *out) {
    curves_view hair = view_curves(call, on->geometry);
    for (size_t strand = 0; strand < hair.curve_count; strand++) {
        for (size_t k = 0; k < curve_point_count(&hair, strand); k++, out += components) {
            memcpy(out, values + strand * components, components * sizeof *out);
        }
    }
}

bool give_to_sites(mane_call *call, const sites *on, domain_kind from, const float *values,
                   size_t components, float *out) {
    if (from == on->domain) {
        memcpy(out, values, on->count * components * sizeof *out);
    } else if (on->on_mesh) {
        return average_onto_sites(call, on, from, values, components, out);
    } else {
        spread_over_points(call, on, values, components, out);
    }
    return true;
}
