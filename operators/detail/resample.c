/* The smooth curve is a cubic Hermite spline through the points. Its tangents have the directions
 * of a circle through each three neighbours and the lengths that best fit circular arcs, so it
 * neither loops nor overshoots where points are unevenly spaced, and its speed is nearly constant.
 * Simpson's rule and a Newton step then turn length into the cubic's parameter. */
#include "resample.h"

#define NO_DIRECTION ((vec3){0, 0, 0})

static vec3 reflect_about(vec3 tangent, vec3 unit_chord) {
    return vec3_sub(vec3_scale(unit_chord, 2 * vec3_dot(tangent, unit_chord)), tangent);
}

/* Expects each span's `linear` to be its unit chord and `length` that chord's length. */
static vec3 tangent_between(const span *before, const span *after) {
    vec3 sum =
        vec3_add_scaled(vec3_scale(before->linear, after->length), after->linear, before->length);
    return vec3_normalize_or(sum, NO_DIRECTION);
}

static void curve_span(span *s, vec3 start, vec3 end) {
    vec3 unit_chord = s->linear;
    /* An end of the strand has no tangent, and mirrors that at the span's other end. So does a
     * point that is doubled, which stays a corner. */
    bool has_start = vec3_dot(start, start) > 0;
    bool has_end = vec3_dot(end, end) > 0;
    start = has_start ? start : has_end ? reflect_about(end, unit_chord) : unit_chord;
    end = has_end ? end : reflect_about(start, unit_chord);

    float straightness = max_float(vec3_dot(vec3_add(start, end), unit_chord) / 2, 0);
    float speed = s->length * 2 / (1 + straightness);
    vec3 chord = vec3_scale(unit_chord, s->length);
    s->linear = vec3_scale(start, speed);
    s->cube = vec3_add_scaled(vec3_scale(vec3_add(start, end), speed), chord, -2);
    s->square = vec3_sub(vec3_sub(chord, s->linear), s->cube);
    s->end_speed = speed;
    s->middle_speed = vec3_length(vec3_add_scaled(vec3_add(s->linear, s->square), s->cube, 0.75f));
    s->length = (speed + 2 * s->middle_speed) / 3;
}

static float fit_spans(const resampling *strand) {
    span *spans = strand->spans;
    size_t count = strand->count - 1;
    for (size_t i = 0; i < count; i++) {
        vec3 chord = vec3_sub(strand->P[i + 1], strand->P[i]);
        float length = vec3_length(chord);
        spans[i].length = length;
        spans[i].linear = !strand->smooth ? chord : vec3_scale(chord, length > 0 ? 1 / length : 0);
    }
    float total = 0;
    vec3 start = NO_DIRECTION;
    for (size_t i = 0; i < count; i++) {
        if (strand->smooth) {
            vec3 end = i + 1 < count ? tangent_between(&spans[i], &spans[i + 1]) : NO_DIRECTION;
            curve_span(&spans[i], start, end);
            start = end;
        }
        total += spans[i].length;
    }
    return total;
}

/* The offset from the span's start at a share of its length. */
static vec3 along_curved_span(const span *s, float share) {
    /* With the speed a parabola, the share up to t is t + bulge * t (1 - t) (1 - 2t). */
    float bulge = 2 * (s->end_speed - s->middle_speed) / (3 * s->length);
    float q = share * (1 - share);
    float t = clamp_float(share - bulge * q * (1 - 2 * share) / (1 + bulge * (1 - 6 * q)), 0, 1);
    vec3 inner = vec3_add_scaled(s->square, s->cube, t);
    return vec3_scale(vec3_add_scaled(s->linear, inner, t), t);
}

static void note_sources(const resampling *strand, size_t k, size_t from, size_t to, float share) {
    if (strand->sources.points) {
        strand->sources.points[2 * k] = strand->first_point + (int32_t)from;
        strand->sources.points[2 * k + 1] = strand->first_point + (int32_t)to;
        strand->sources.weights[2 * k] = 1 - share;
        strand->sources.weights[2 * k + 1] = share;
    }
}

void resample_strand(const resampling *strand) {
    size_t last = strand->count - 1;
    size_t last_result = strand->result_count - 1;
    double total = fit_spans(strand);
    double passed = 0;
    size_t i = 0;
    for (size_t k = 0; k < last_result; k++) {
        if (k == 0 || !(total > 0)) {
            strand->result[k] = strand->P[0];
            note_sources(strand, k, 0, 0, 0);
            continue;
        }
        double wanted = (double)k * (total / (double)last_result);
        while (i + 1 < last && passed + strand->spans[i].length < wanted) {
            passed += strand->spans[i++].length;
        }
        const span *s = &strand->spans[i];
        float share = clamp_float((float)(wanted - passed) / s->length, 0, 1);
        vec3 offset = strand->smooth ? along_curved_span(s, share) : vec3_scale(s->linear, share);
        strand->result[k] = vec3_add(strand->P[i], offset);
        note_sources(strand, k, i, i + 1, share);
    }
    strand->result[last_result] = strand->P[last];
    note_sources(strand, last_result, last, last, 0);
}
