/* The centre line of gathered hair. */
#include "gather.h"

#include "math/portable_math.h"

enum { SAMPLES = 4 * STATIONS, HANGING_POINTS = 48, COIL_POINTS = 64 };

static vec3 heading_at(const vec3 *points, size_t count, size_t i) {
    const vec3 none = {0, 0, 0};
    vec3 before = i > 0 ? vec3_normalize_or(vec3_sub(points[i], points[i - 1]), none) : none;
    vec3 after = i + 1 < count ? vec3_normalize_or(vec3_sub(points[i + 1], points[i]), none) : none;
    return vec3_scale(vec3_add(before, after), i > 0 && i + 1 < count ? 0.5f : 1);
}

/* A cubic Hermite spline; `place` counts points. */
static vec3 spline_at(const vec3 *points, size_t count, float place) {
    size_t i = (size_t)clamp_to_int(place, 0, (int)count - 2);
    float t = place - (float)i;
    float chord = vec3_distance(points[i], points[i + 1]);
    vec3 point = vec3_lerp(points[i], points[i + 1], smooth_step(t));
    point = vec3_add_scaled(point, heading_at(points, count, i), chord * t * (1 - t) * (1 - t));
    return vec3_add_scaled(point, heading_at(points, count, i + 1), -chord * t * t * (1 - t));
}

static void carry_frames(quat frame, tail *line) {
    for (size_t k = 0; k < STATIONS; k++) {
        vec3 chord =
            vec3_sub(line->stations[k + (k + 1 < STATIONS)].P, line->stations[k - (k > 0)].P);
        vec3 heading = quat_rotate(frame, (vec3){0, 0, 1});
        frame = quat_normalize(
            quat_mul(quat_between(heading, vec3_normalize_or(chord, heading)), frame));
        line->stations[k].frame = frame;
    }
}

void fit_tail(const vec3 *points, size_t count, quat start, tail *out) {
    vec3 samples[SAMPLES];
    float along[SAMPLES];
    for (size_t k = 0; k < SAMPLES; k++) {
        samples[k] = spline_at(points, count, (float)(k * (count - 1)) / (SAMPLES - 1));
        along[k] = k ? along[k - 1] + vec3_distance(samples[k], samples[k - 1]) : 0;
    }
    out->length = along[SAMPLES - 1];
    for (size_t i = 0, k = 1; i < STATIONS; i++) {
        float wanted = out->length * ((float)i / (STATIONS - 1));
        while (k + 1 < SAMPLES && along[k] < wanted) {
            k++;
        }
        float share = clamp_float((wanted - along[k - 1]) / (along[k] - along[k - 1]), 0, 1);
        out->stations[i].P = vec3_lerp(samples[k - 1], samples[k], share);
    }
    carry_frames(start, out);
}

/* Leaves the head along its normal, arches over, and slides down whatever is in the way. */
static void hang(mane_call *call, const scalp *head, vec3 tie, float thickness, tail *out) {
    vec3 axis = quat_rotate(head->axes, (vec3){0, 0, 1});
    quat turn = quat_between(axis, vec3_normalize_or(param_vec3(call, "direction"), axis));
    float step = param_float(call, "length") / (HANGING_POINTS - 1);
    float arch = param_float(call, "arch");
    float first_height = vec3_distance(tie, head->base);
    vec3 points[HANGING_POINTS] = {tie};
    for (size_t i = 1; i < HANGING_POINTS; i++) {
        float gone = step * ((float)i - 0.5f);
        float left = gone < arch ? 1 - gone / arch : 0;
        vec3 heading = quat_rotate(quat_nlerp(turn, QUAT_IDENTITY, left * left), axis);
        vec3 next = clear_of_scalp(head, vec3_add_scaled(points[i - 1], heading, step),
                                   min_float(first_height + 0.5f * gone, thickness));
        points[i] = vec3_add_scaled(
            points[i - 1], vec3_normalize_or(vec3_sub(next, points[i - 1]), heading), step);
    }
    fit_tail(points, HANGING_POINTS, head->axes, out);
}

/* Rises through the middle of a dome, winds down around it, and is tucked in under its rim. */
static void coil(mane_call *call, const scalp *head, vec3 tie, tail *out) {
    float size = param_float(call, "bun_radius");
    float turns = param_float(call, "bun_turns");
    vec3 points[COIL_POINTS];
    for (size_t i = 0; i < COIL_POINTS; i++) {
        float t = (float)i / (COIL_POINTS - 1);
        sine_cosine around = portable_sincos_turns(turns * t);
        float rise = smooth_step(t / 0.14f) * (1 - smooth_step((t - 0.14f) / 0.72f));
        float reach = size * smooth_step(t / 0.45f) * (1 - 0.6f * smooth_step((t - 0.82f) / 0.18f));
        vec3 local = {reach * (float)around.cos, reach * (float)around.sin, size * rise};
        points[i] = vec3_add(tie, quat_rotate(head->axes, local));
    }
    fit_tail(points, COIL_POINTS, head->axes, out);
}

void shape_tail(mane_call *call, const scalp *head, float thickness, tail *out) {
    vec3 tie = clear_of_scalp(head, param_vec3(call, "tie"),
                              typical_amount(call, "lift") + 0.5f * param_float(call, "radius"));
    if (mane_param_int(call, "shape") == BUN) {
        coil(call, head, tie, out);
    } else {
        hang(call, head, tie, thickness, out);
    }
}
