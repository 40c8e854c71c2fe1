#include "chain.h"

enum { MOST_PUSHES = 6, REACHING_PASSES = 4 };

float measure_chain(const vec3 *P, size_t count, float *lengths) {
    float total = 0;
    for (size_t i = 0; i < count; i++) {
        total += lengths[i] = i ? vec3_distance(P[i], P[i - 1]) : 0;
    }
    return total;
}

/* Of unit length, so that uneven segments do not make the curve overshoot. */
static vec3 tangent_at(const chain_walk *walk, size_t point) {
    const vec3 none = {0, 0, 0};
    const vec3 *P = walk->P + point;
    vec3 before = point > 0 ? vec3_normalize_or(vec3_sub(P[0], P[-1]), none) : none;
    vec3 after = point + 1 < walk->count ? vec3_normalize_or(vec3_sub(P[1], P[0]), none) : none;
    return vec3_normalize_or(vec3_add(before, after), none);
}

/* A Hermite curve. Along the chords, each resampling would cut the strand's bends a little more. */
vec3 walk_to(chain_walk *walk, float arc) {
    const vec3 *P = walk->P + walk->segment;
    float length = vec3_distance(P[0], P[1]);
    while (walk->passed + length < arc && walk->segment + 2 < walk->count) {
        walk->passed += length;
        P = walk->P + ++walk->segment;
        length = vec3_distance(P[0], P[1]);
    }
    float t = length > 0 ? (arc - walk->passed) / length : 0;
    if (t >= 1) {
        return vec3_lerp(P[0], P[1], t);
    }
    vec3 point = vec3_lerp(P[0], P[1], t * t * (3 - 2 * t));
    point = vec3_add_scaled(point, tangent_at(walk, walk->segment), length * t * (1 - t) * (1 - t));
    return vec3_add_scaled(point, tangent_at(walk, walk->segment + 1), length * t * t * (t - 1));
}

void resample_evenly(const vec3 *from, size_t from_count, vec3 *to, size_t count) {
    float total = 0;
    for (size_t i = 1; i < from_count; i++) {
        total += vec3_distance(from[i], from[i - 1]);
    }
    chain_walk walk = {from, .count = from_count};
    for (size_t i = 0; i < count; i++) {
        to[i] = walk_to(&walk, total * (float)i / (float)(count - 1));
    }
}

void draw_after(vec3 *P, const float *lengths, size_t held) {
    for (size_t i = held; i > 1; i--) {
        float stretched = vec3_distance(P[i - 1], P[i]);
        if (stretched > 1.001f * lengths[i]) {
            P[i - 1] = vec3_lerp(P[i], P[i - 1], lengths[i] / stretched);
        }
    }
}

static vec3 at_distance(vec3 from, vec3 towards, float length) {
    return vec3_add_scaled(from, vec3_normalize_or(vec3_sub(towards, from), (vec3){0, 0, 0}),
                           length);
}

void reach_for(vec3 *P, size_t count, const float *lengths, vec3 goal) {
    for (int pass = 0; pass < REACHING_PASSES; pass++) {
        for (size_t i = 1; pass > 0 && i < count; i++) {
            P[i] = at_distance(P[i - 1], P[i], lengths[i]);
        }
        P[count - 1] = goal;
        for (size_t i = count - 1; i > 1; i--) {
            P[i - 1] = at_distance(P[i], P[i - 1], lengths[i]);
        }
    }
}

/* The nearest direction in which a segment from `start` ends that high over the skin. */
static vec3 lifted(vec3 way, vec3 start, float length, surface_gap gap, float height) {
    vec3 up = gap.outward;
    float rise = clamp_float((height - vec3_dot(vec3_sub(start, gap.nearest), up)) / length, -1, 1);
    vec3 along =
        vec3_normalize_or(vec3_add_scaled(way, up, -vec3_dot(way, up)), vec3_perpendicular(up));
    return vec3_add_scaled(vec3_scale(up, rise), along, sqrtf(1 - rise * rise));
}

/* The segment's start is outside, so its end cannot be deeper than its length. */
void settle_chain(vec3 *P, size_t count, const float *lengths, size_t first, clearance keep) {
    bvh_hit hint = {0};
    vec3 way = {0, 0, 1};
    float arc = 0;
    for (size_t i = 1; i < count; i++) {
        arc += lengths[i];
        if (i < first) {
            continue;
        }
        way = vec3_normalize_or(vec3_sub(P[i], P[i - 1]), way);
        P[i] = vec3_add_scaled(P[i - 1], way, lengths[i]);
        float height = min_float(keep.distance, 0.25f * arc);
        surface_gap gap;
        for (int push = 0;
             keep.body && lengths[i] > 0 && push < MOST_PUSHES &&
             measure_gap(keep.body, P[i], max_float(lengths[i], height), &hint, &gap) &&
             gap.distance < 0.9f * height;
             push++) {
            way = lifted(way, P[i - 1], lengths[i], gap, height);
            P[i] = vec3_add_scaled(P[i - 1], way, lengths[i]);
        }
    }
}
