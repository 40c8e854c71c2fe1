/* All strands are lifted by one rising function of their height above the hull, so they keep their
 * order in depth. The lift is that of the smoothed strand, and is smoothed itself, so curls keep
 * their shape. */
#include "drape.h"

#include "hull.h"
#include "strands/strands.h"

#include <string.h>

/* A root may lie under the hull. Its strand is lifted by at most this share of its arc length. */
#define STEEPEST_LIFT 0.7f
/* In radii: the distance along a strand over which the lift is smoothed. */
#define SMOOTHED_SHARE 0.1f
#define LIFTING_STEPS 3
#define LEAST_SLOPE 0.3f

typedef struct draping {
    const clearing *job;
    hull surface;
    float depth, smoothing;
    vec3 *result;
    vec3 *courses; /* room for a strand, for each thread */
    size_t most_points;
} draping;

/* It joins the identity smoothly at the top of the layer, and never reaches the bottom. */
static float lifted_height(const draping *drape, float height) {
    float above = height - drape->job->distance;
    return drape->job->distance + drape->depth * drape->depth / (2 * drape->depth - above);
}

static vec3 lift_of(const draping *drape, vec3 point) {
    vec3 slope;
    vec3 lift = {0};
    float height = hull_height(&drape->surface, point, &slope);
    if (height >= drape->job->distance + drape->depth) {
        return lift;
    }
    float goal = lifted_height(drape, height);
    for (int step = 1; height < INFINITY; step++) {
        float squared = vec3_dot(slope, slope);
        lift =
            vec3_add_scaled(lift, slope, (goal - height) / max_float(sqrtf(squared), LEAST_SLOPE));
        height = step < LIFTING_STEPS ? hull_height(&drape->surface, vec3_add(point, lift), &slope)
                                      : INFINITY;
    }
    return lift;
}

/* An exponential filter, to the tip and back. */
static void smooth_along(const draping *drape, const vec3 *P, size_t count, vec3 *values) {
    for (size_t i = 2; i < count; i++) {
        float step = vec3_distance(P[i], P[i - 1]);
        values[i] = vec3_lerp(values[i - 1], values[i], step / (step + drape->smoothing));
    }
    for (size_t i = count - 1; i > 1; i--) {
        float step = vec3_distance(P[i], P[i - 1]);
        values[i - 1] = vec3_lerp(values[i], values[i - 1], step / (step + drape->smoothing));
    }
}

/* Returns whether anything is lifted. */
static bool trace_course(const draping *drape, const vec3 *P, size_t count, vec3 *course) {
    bool lifted = false;
    memcpy(course, P, count * sizeof *P);
    smooth_along(drape, P, count, course);
    for (size_t i = 1; i < count; i++) {
        course[i] = lift_of(drape, course[i]);
        lifted |= !vec3_equal(course[i], (vec3){0});
    }
    smooth_along(drape, P, count, course);
    course[0] = P[0];
    float most = 0;
    for (size_t i = 1; lifted && i < count; i++) {
        most += STEEPEST_LIFT * vec3_distance(P[i], P[i - 1]);
        float size = vec3_length(course[i]);
        course[i] = vec3_add_scaled(P[i], course[i], size > most ? most / size : 1);
    }
    return lifted;
}

/* Each segment aims at the place on the course that has its end's arc length. */
static void follow_course(const vec3 *P, const vec3 *course, size_t count, vec3 *result) {
    size_t next = 1;
    float beyond = 0; /* the course's point before `next` */
    result[0] = P[0];
    for (size_t i = 1; i < count; i++) {
        vec3 segment = vec3_sub(P[i], P[i - 1]);
        float length = vec3_length(segment);
        beyond += length;
        float span = vec3_distance(course[next], course[next - 1]);
        for (; beyond > span && next + 1 < count; next++) {
            beyond -= span;
            span = vec3_distance(course[next + 1], course[next]);
        }
        vec3 goal = vec3_lerp(course[next - 1], course[next], span > 0 ? beyond / span : 0);
        vec3 heading =
            vec3_normalize_or(vec3_sub(goal, result[i - 1]), vec3_normalize_or(segment, (vec3){0}));
        result[i] = vec3_add_scaled(result[i - 1], heading, length);
    }
}

static void drape_range(void *user, size_t begin, size_t end, uint32_t thread) {
    const draping *drape = user;
    const curves_view *hair = &drape->job->pass.curves;
    vec3 *course = drape->courses + thread * drape->most_points;
    for (size_t strand = begin; strand < end; strand++) {
        const vec3 *P = strand_points(hair, strand);
        size_t count = curve_point_count(hair, strand);
        vec3 *result = drape->result + hair->offsets[strand];
        memcpy(result, P, count * sizeof *P);
        if (count > 1 && trace_course(drape, P, count, course)) {
            follow_course(P, course, count, result);
        }
    }
}

bool drape_strands(mane_call *call, const clearing *job, mane_value *hair) {
    float radius = param_float(call, "drape_radius");
    draping drape = {job, .depth = param_float(call, "drape_depth"),
                     .smoothing = SMOOTHED_SHARE * radius,
                     .most_points = most_points(&job->pass.curves)};
    if (job->distance + drape.depth > radius) {
        return mane_fail(call,
                         "distance and drape_depth add up to more than drape_radius; raise that");
    }
    drape.courses = mane_scratch(call, call->thread_count * drape.most_points, sizeof(vec3));
    drape.result = add_vec3s(call, hair, MANE_POINT, "P", job->pass.curves.point_count);
    return drape.courses && drape.result &&
           make_hull(call, &job->obstacles,
                     bounds_of_points(job->pass.curves.P, job->pass.curves.point_count), radius,
                     &drape.surface) &&
           mane_parallel_for(call, job->pass.curves.curve_count, STRANDS_PER_TASK, drape_range,
                             &drape);
}
