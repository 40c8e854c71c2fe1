/* A texture is sampled at a mesh's corners, or at the roots. Each site takes the mean of its own.
 */
#include "channel.h"

#include "values/attributes.h"

#include <string.h>

typedef struct taps {
    size_t count, components;
    const float *values;
} taps;

/* A running mean, so that equal taps give exactly their value. */
static bool average_corners(mane_call *call, const sites *on, const taps *at, float *out) {
    mesh_view mesh = view_mesh(call, on->geometry);
    int32_t *seen = mane_scratch(call, on->count, sizeof *seen);
    if (!seen) {
        return false;
    }
    memset(seen, 0, on->count * sizeof *seen);
    memset(out, 0, on->count * at->components * sizeof *out);
    for (size_t f = 0; f < mesh.face_count; f++) {
        for (size_t c = (size_t)mesh.offsets[f]; c < (size_t)mesh.offsets[f + 1]; c++) {
            size_t site = on->domain == POINTS  ? (size_t)mesh.vertices[c]
                          : on->domain == FACES ? f
                                                : c;
            float share = 1 / (float)++seen[site];
            for (size_t k = 0; k < at->components; k++) {
                float *mean = &out[site * at->components + k];
                *mean = lerp_float(*mean, at->values[c * at->components + k], share);
            }
        }
    }
    return true;
}

static void spread_roots(const mane_call *call, const sites *on, const taps *at, float *out) {
    const int32_t *offsets = array_data(call, on->geometry, MANE_WHOLE, "offsets");
    for (size_t root = 0; root < at->count; root++) {
        int32_t copies =
            on->on_curves && on->domain == POINTS ? offsets[root + 1] - offsets[root] : 1;
        for (int32_t k = 0; k < copies; k++, out += at->components) {
            memcpy(out, at->values + root * at->components, at->components * sizeof *out);
        }
    }
}

bool paint_texture(mane_call *call, const sites *on, float *out) {
    texture_component component = (texture_component)mane_param_int(call, "component");
    bool srgb = strcmp(mane_param_text(call, "color_space"), "srgb") == 0;
    taps at = {.count = domain_count(call, on->geometry, on->on_curves ? MANE_CURVE : MANE_POINT),
               .components = component == COLOR ? 3 : 1,
               .values = sample_texture(call, on->geometry, component, srgb)};
    if (!at.values || on->on_mesh) {
        return at.values && average_corners(call, on, &at, out);
    }
    spread_roots(call, on, &at, out);
    return true;
}
