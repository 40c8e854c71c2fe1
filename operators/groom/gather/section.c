/* Where a strand lies across the tail. */
#include "gather.h"

#include "math/portable_math.h"
#include "math/random.h"

/* A lock's radius, times the number of locks, as a fraction of the braid's. */
#define LOCK_SIZE 1.5f

/* In turns. */
#define MOST_DRIFT 0.2f

static vec3 on_circle(float turn, float radius) {
    sine_cosine angle = portable_sincos_turns(turn);
    return (vec3){radius * (float)angle.cos, radius * (float)angle.sin, 0};
}

static vec3 across_loose_hair(const section *style, seat place, float t) {
    float swell = smooth_step((t * style->length / style->radius - 0.5f) / 6);
    float radius = style->radius * lerp_float(1, style->spread, swell) * (1 - style->taper * t * t);
    return on_circle(place.turn + style->twist * t, radius * place.depth);
}

/* Paths gather on a model's lines of symmetry, so sectors are divided a little to the side of
 * those. Otherwise rounding would choose such a strand's lock and clump. */
static float place_among(int32_t sectors, seat place) {
    float turn = place.turn + 0.013f;
    return (turn - floorf(turn)) * (float)sectors;
}

int32_t lock_of(const section *style, seat place) {
    return clamp_to_int(place_among(style->locks, place), 0, style->locks - 1);
}

/* A ripple that is zero where locks meet makes the clumps uneven in width. */
static float ripple_at(int32_t count, int32_t locks, float among) {
    int32_t ripples = count / locks * 3 / 13 * locks;
    return 0.5f * (float)portable_sincos_turns((double)among * ripples / count).sin;
}

clump clump_of(const section *style, seat place, int32_t seed) {
    int32_t locks = style->locks ? style->locks : 1;
    int32_t count = (style->clump_count + locks - 1) / locks * locks;
    float even = place_among(count, place);
    float among = even - ripple_at(count, locks, even);
    int32_t id = clamp_to_int(among, 0, count - 1);
    float middle = (float)id + 0.5f;
    return (clump){id,
                   2 * (among - middle),
                   {place.turn + (middle + ripple_at(count, locks, middle) - even) / (float)count,
                    sqrtf(lerp_float(0.1f, 1, random_unit(seed, id, STREAM_CLUMP_LAYER)))},
                   MOST_DRIFT * (2 * random_unit(seed, id, STREAM_CLUMP_DRIFT) - 1)};
}

/* The repeats of the pattern so far. They shorten as the braid narrows. */
static float repeats_at(const section *style, float t) {
    double untapered = style->length / (2 * style->radius * style->pitch);
    return (float)(untapered *
                   (style->taper > 1e-4f ? -portable_log(1 - style->taper * t) / style->taper : t));
}

/* Each of n locks runs along the figure (cos a, sin (n - 1) a), an nth of a turn after the last.
 * Two pass each other where a is a multiple of pi / n, and there the sine changes sign from one to
 * the next: over, under, over. */
static vec3 across_braid(const section *style, seat place, float t) {
    float locks = (float)style->locks;
    float lock = (float)lock_of(style, place);
    float thickness = LOCK_SIZE / locks;
    float phase = repeats_at(style, t) + (lock + 0.5f) / locks;
    float depth = 0.68f * thickness / (float)portable_sincos_turns(0.5 / locks).sin;
    vec3 middle = {(1 - 0.9f * thickness) * (float)portable_sincos_turns(phase).cos,
                   depth * (float)portable_sincos_turns((locks - 1) * phase).sin, 0};
    vec3 plaited = vec3_add(
        middle, on_circle(place_among(style->locks, place) - lock, thickness * place.depth));

    float radius = style->radius * (1 - style->taper * t);
    float past_band = (t * style->length - (style->length - style->tuft)) / radius;
    float bunched = style->tuft > 0 ? smooth_step(1 + past_band / 2) : 0;
    float to_tip = style->tuft > 0 ? smooth_step(past_band * radius / style->tuft) : 0;
    float flare = (0.5f + 0.9f * smooth_step(past_band / 3)) * (1 - 0.6f * to_tip * to_tip);
    vec3 shape = vec3_lerp(plaited, on_circle(place.turn, flare * place.depth), bunched);
    shape = vec3_lerp(on_circle(place.turn, 0.7f * place.depth), shape,
                      smooth_step(t * style->length / (3 * style->radius)));
    return vec3_scale(shape, radius);
}

/* Clumps part from each other beyond the tie. A plait holds them closer. */
vec3 across_tail(const section *style, seat place, const clump *own, float t) {
    float pull = style->clumping * sqrtf(t) * (style->locks ? 0.7f : 1);
    place.turn = lerp_float(place.turn, own->middle.turn, pull);
    place.depth = lerp_float(place.depth, own->middle.depth, pull);
    if (style->locks) {
        return across_braid(style, place, t);
    }
    place.turn += own->drift * style->clumping * t;
    return across_loose_hair(style, place, t);
}
