#include "strand_color.h"

#include "math/random.h"
#include "shading.h"
#include "simd/lanes_transpose.h"

#define PAINTED_SHINE 0.3f /* highlights would hide the colours of an attribute */

enum { STRAND_STREAM = 0x70727330, CLUMP_STREAM };

static const quad root_color = {1.0f, 0.45f, 0.05f, 0};

/* What is fetched point by point. The rest is done in lanes. */
typedef struct fetched {
    quad position[LANES], tangent[LANES];
    quad paint[LANES];
    /* 32 random bits twice, for the strand and for its clump. */
    int32_t own[2][LANES], clump[2][LANES];
    int32_t in_clump[LANES], is_painted[LANES], is_dyed[LANES];
    int32_t step[LANES], steps[LANES]; /* the segment's number, and the strand's count of them */
    float t[LANES];
} fetched;

static quad painted_color(const paint *source, size_t curve, size_t point, float t) {
    if (source->domain == ON_CURVES) {
        return paint_at(source, curve);
    }
    quad color = paint_at(source, point);
    return t > 0 ? quad_lerp(color, paint_at(source, point + 1), t) : color;
}

static inline void draw_bits(int32_t id, uint32_t stream, size_t lane, int32_t halves[2][LANES]) {
    uint64_t bits = random_bits(0, id, stream);
    halves[0][lane] = (int32_t)(uint32_t)bits;
    halves[1][lane] = (int32_t)(uint32_t)(bits >> 32);
}

static inline void fetch_hair(const segments *strands, const strand_layer *layer, strand_point at,
                              size_t lane, fetched *out) {
    const curves_view *curves = &layer->curves;
    size_t point = point_of_segment(strands, at.segment);
    int32_t step = (int32_t)point - curves->offsets[at.curve];
    int32_t steps = curves->offsets[at.curve + 1] - curves->offsets[at.curve] - 1;
    bool smooth = strands->picture->set->look.smooth;
    const vec3 *P = curves->P + point;
    quad from = quad_load_vec3(P);
    quad to = quad_load_vec3(P + 1);
    out->position[lane] = quad_lerp(from, to, at.t);
    out->tangent[lane] =
        quad_lerp(to - quad_load_vec3(P - (smooth & (step > 0))),
                  quad_load_vec3(P + 1 + (smooth & (step + 1 < steps))) - from, at.t);
    out->step[lane] = step;
    out->steps[lane] = steps;
    out->t[lane] = at.t;
    int32_t clump = layer->clump_id ? layer->clump_id[at.curve] : -1;
    draw_bits(curve_id(curves, (size_t)at.curve), STRAND_STREAM, lane, out->own);
    draw_bits(clump, CLUMP_STREAM, lane, out->clump);
    out->in_clump[lane] = -(clump >= 0);
    out->is_painted[lane] = -(layer->paint.array != NULL);
    out->is_dyed[lane] = -layer->dyed;
    if (layer->paint.array) {
        out->paint[lane] = painted_color(&layer->paint, (size_t)at.curve, point, at.t);
    }
}

/* One of four numbers in [-1, 1). */
LANE_INLINE vfloat random_trait(const int32_t halves[2][LANES], int number) {
    vint bits = vint_load(halves[number / 2]) >> 16 * (number % 2) & 0xffff;
    return vfloat_from_ints(bits) * 0x1p-15f - 1;
}

/* A strand's random variation. Part of it comes from the clump, since a pixel averages many strands
 * and would hide variation that is only per strand. */
LANE_INLINE vfloat strand_trait(const fetched *points, int number) {
    vfloat own = random_trait(points->own, number);
    return vfloat_select(vint_load(points->in_clump),
                         0.8f * own + 0.5f * random_trait(points->clump, number), own);
}

/* Varies the pigment, so that lighter strands are also more golden. */
LANE_INLINE vfloat varied_color(vfloat color, vfloat lightening) {
    vfloat paler = vfloat_sqrt(vfloat_max(color, vfloat_all(0)));
    vfloat darker =
        vfloat_lerp(vfloat_all(1), 0.5f * paler, vfloat_min(-lightening, vfloat_all(1)));
    return color * vfloat_select(lightening > 0, 1 + 1.6f * (1 - paler) * lightening, darker);
}

LANE_INLINE fibers describe_fibers(const look *style, const fetched *points) {
    vint is_painted = vint_load(points->is_painted);
    vfloat rarity = vfloat_min(strand_trait(points, 2) * strand_trait(points, 2), vfloat_all(1));
    vfloat shine = style->shine * (1 + 0.7f * strand_trait(points, 3));
    fibers hair = {.position = vquat_vector(quads_to_lanes(points->position)),
                   .tangent = vvec3_normalize_or(vquat_vector(quads_to_lanes(points->tangent)),
                                                 vvec3_all((vec3){0, 1, 0})),
                   .roughness = style->roughness,
                   .shine = vfloat_select(is_painted & ~vint_load(points->is_dyed),
                                          shine * PAINTED_SHINE, shine),
                   .tilt = 0.09f * strand_trait(points, 1),
                   .glint = 0.5f + 3.5f * rarity * rarity * rarity};
    vfloat u = (vfloat_from_ints(vint_load(points->step)) + vfloat_load(points->t)) /
               vfloat_from_ints(vint_load(points->steps));
    vfloat lightening = style->color_variation * strand_trait(points, 0);
    vquat given = quads_to_lanes(points->paint);
    const vfloat painted[] = {given.x, given.y, given.z};
    for (int c = 0; c < 3; c++) {
        vfloat color = style->root_color[c] + (style->tip_color[c] - style->root_color[c]) * u * u;
        hair.color[c] = vfloat_select(is_painted, painted[c], varied_color(color, lightening));
    }
    return hair;
}

static quad marker_color(const segments *strands, strand_point at) {
    const paint *source = &layer_of_segment(strands, at.segment)->paint;
    size_t point = point_of_segment(strands, at.segment);
    quad color = source->array ? painted_color(source, (size_t)at.curve, point, 0) : root_color;
    return color / strands->picture->set->look.gain;
}

void KERNEL(color_strands)(const segments *strands, const strand_point *points, size_t count,
                           quad *colors) {
    fetched group = {0};
    for (size_t first = 0; first < count; first += LANES) {
        uint32_t markers = 0;
        for (size_t lane = 0; lane < LANES && first + lane < count; lane++) {
            const strand_layer *layer = layer_of_segment(strands, points[first + lane].segment);
            if (layer->kind == LAYER_HAIR) {
                fetch_hair(strands, layer, points[first + lane], lane, &group);
            } else {
                markers |= 1u << lane;
            }
        }
        fibers hair = describe_fibers(&strands->picture->set->look, &group);
        KERNEL(shade_fibers)(strands->picture->lights, &hair, colors + first);
        for (; markers; markers &= markers - 1) {
            size_t at = first + (size_t)__builtin_ctz(markers);
            colors[at] = marker_color(strands, points[at]);
        }
    }
}
