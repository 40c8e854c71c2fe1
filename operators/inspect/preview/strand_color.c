#include "strand_color.h"

#include "math/random.h"

#define PAINTED_SHINE 0.3f /* highlights would hide the colours of an attribute */

enum { STRAND_STREAM = 0x70727330, CLUMP_STREAM };

static const quad root_color = {1.0f, 0.45f, 0.05f, 0};

static quad painted_color(const paint *source, size_t curve, size_t point, float t) {
    if (source->domain == ON_CURVES) {
        return paint_at(source, curve);
    }
    quad color = paint_at(source, point);
    return t > 0 ? quad_lerp(color, paint_at(source, point + 1), t) : color;
}

/* Four numbers in [-1, 1). */
static quad random_traits(int32_t id, uint32_t stream) {
    uint64_t bits = random_bits(0, id, stream);
    quad_ints parts = {(uint16_t)bits, (uint16_t)(bits >> 16), (uint16_t)(bits >> 32),
                       (uint16_t)(bits >> 48)};
    return __builtin_convertvector(parts, quad) * 0x1p-15f - 1;
}

/* A strand's random variation. Part of it comes from the clump, since a pixel averages many strands
 * and would hide variation that is only per strand. */
static quad strand_traits(const strand_layer *layer, size_t curve) {
    quad own = random_traits(curve_id(&layer->curves, curve), STRAND_STREAM);
    if (!layer->clump_id || layer->clump_id[curve] < 0) {
        return own;
    }
    return 0.8f * own + 0.5f * random_traits(layer->clump_id[curve], CLUMP_STREAM);
}

/* Varies the pigment, so that lighter strands are also more golden. */
static quad varied_color(quad color, float lightening) {
    quad paler = quad_sqrt(color);
    return lightening > 0 ? color * quad_lerp(quad_all(1), 1 + 1.6f * (1 - paler), lightening)
                          : color * quad_lerp(quad_all(1), 0.5f * paler, min_float(-lightening, 1));
}

static vec3 tangent_at(const curves_view *curves, size_t curve, size_t point, float t,
                       bool smooth) {
    const vec3 *P = curves->P + point;
    vec3 chord = vec3_sub(P[1], P[0]);
    if (smooth) {
        bool before = point > (size_t)curves->offsets[curve];
        bool after = point + 2 < (size_t)curves->offsets[curve + 1];
        chord = vec3_lerp(vec3_sub(P[1], P[before ? -1 : 0]), vec3_sub(P[after ? 2 : 1], P[0]), t);
    }
    return vec3_normalize_or(chord, (vec3){0, 1, 0});
}

quad shade_hair(const shot *picture, strand_point at) {
    const look *style = &picture->set->look;
    const strand_layer *layer = at.layer;
    const curves_view *curves = &layer->curves;
    size_t point = at.point;
    size_t curve = at.curve;
    float t = at.t;
    quad traits = strand_traits(layer, curve);
    float rarity = min_float(traits[2] * traits[2], 1);
    fiber hair = {.position = vec3_lerp(curves->P[point], curves->P[point + 1], t),
                  .tangent = tangent_at(curves, curve, point, t, style->smooth),
                  .roughness = style->roughness,
                  .shine = style->shine * (1 + 0.7f * traits[3]),
                  .tilt = 0.09f * traits[1],
                  .glint = 0.5f + 3.5f * rarity * rarity * rarity};
    if (layer->paint.array) {
        hair.color = painted_color(&layer->paint, curve, point, t);
        hair.shine *= PAINTED_SHINE;
    } else {
        float u = ((float)(point - (size_t)curves->offsets[curve]) + t) /
                  (float)(curve_point_count(curves, curve) - 1);
        hair.color = varied_color(quad_lerp(style->root_color, style->tip_color, u * u),
                                  style->color_variation * traits[0]);
    }
    return shade_fiber(picture->lights, &hair);
}

quad marker_color(const shot *picture, strand_point at) {
    const paint *source = &at.layer->paint;
    quad color = source->array ? painted_color(source, at.curve, at.point, at.t) : root_color;
    return color / picture->set->look.gain;
}
