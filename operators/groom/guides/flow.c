#include "flow.h"

#include <string.h>

typedef struct tracing {
    curves_view curves;
    const vec3 *roots;
    vec3 *flow;
} tracing;

/* The mean of all segments, weighted by the inverse fourth power of their distance. */
static vec3 flow_at(const curves_view *curves, vec3 root) {
    double sum[3] = {0, 0, 0};
    double total = 0;
    for (size_t curve = 0; curve < curves->curve_count; curve++) {
        const vec3 *P = strand_points(curves, curve);
        for (size_t i = 1; i < curve_point_count(curves, curve); i++) {
            vec3 segment = vec3_sub(P[i], P[i - 1]);
            float squared = vec3_dot(segment, segment);
            float t = clamp_float(vec3_dot(vec3_sub(root, P[i - 1]), segment) / squared, 0, 1);
            double near =
                vec3_distance_squared(root, vec3_lerp(P[i - 1], P[i], t)) + 1e-2 * squared;
            double weight = squared > TINY_SQUARED ? 1 / (near * near) : 0;
            for (int axis = 0; axis < 3; axis++) {
                sum[axis] += weight * vec3_axis(segment, axis);
            }
            total += weight * sqrtf(squared);
        }
    }
    total = total > 0 ? total : 1;
    return (vec3){(float)(sum[0] / total), (float)(sum[1] / total), (float)(sum[2] / total)};
}

static void trace_range(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const tracing *job = user;
    for (size_t strand = begin; strand < end; strand++) {
        job->flow[strand] = flow_at(&job->curves, job->roots[strand]);
    }
}

static bool read_vectors(mane_call *call, const curves_view *hair, vec3 *flow) {
    const char *name = mane_param_text(call, "direction_channel");
    const mane_array *map = mane_get(call, hair->value, MANE_CURVE, name);
    if (!map || map->components < 2 || map->components > 3) {
        return mane_fail(
            call,
            "direction_channel: the hair has no curve attribute \"%s\" of two or three numbers",
            name);
    }
    bool in_root_frame = strcmp(mane_param_text(call, "direction_space"), "root") == 0;
    for (size_t strand = 0; strand < hair->curve_count; strand++) {
        size_t at = strand * map->components;
        vec3 vector = {(float)array_number(map, at), (float)array_number(map, at + 1),
                       map->components > 2 ? (float)array_number(map, at + 2) : 0};
        flow[strand] = in_root_frame ? quat_rotate(hair->root_frame[strand], vector) : vector;
    }
    return true;
}

bool bind_flow(mane_call *call, mane_value *binding, const curves_view *hair) {
    const mane_value *curves = mane_input(call, "flow");
    bool has_map = mane_param_text(call, "direction_channel")[0] != '\0';
    if (!curves && !has_map) {
        return true;
    }
    if ((curves && has_map) || mane_input(call, "guides")) {
        mane_report(
            call, MANE_WARNING,
            "of `guides`, `direction_channel` and `flow`, only the first that is given is used");
    }
    if (mane_input(call, "guides")) {
        return true;
    }
    vec3 *flow = add_vec3s(call, binding, MANE_CURVE, "flow", hair->curve_count);
    if (!flow || has_map) {
        return flow && read_vectors(call, hair, flow);
    }
    tracing job = {view_curves(call, curves), gather_roots(call, hair), flow};
    return job.roots &&
           mane_parallel_for(call, hair->curve_count, STRANDS_PER_TASK, trace_range, &job);
}

typedef struct steering {
    const comb_job *comb;
    const vec3 *flow;
    quat *to_root;
} steering;

static const vec3 X_AXIS = {1, 0, 0};

static void steer_range(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const steering *job = user;
    const comb_job *comb = job->comb;
    for (size_t strand = begin; strand < end; strand++) {
        vec3 way = vec3_normalize_or(job->flow[strand], comb->direction);
        vec3 spread = vec3_scale(comb->part_normal, per_strand_at(comb->part_spread, strand));
        way = vec3_add_scaled(way, spread, comb->part_side ? comb->part_side[strand] : 0);
        way = vec3_normalize_or(quat_rotate(comb->to_root[strand], way), (vec3){0, 0, 1});
        job->to_root[strand] =
            quat_from_axes(way, vec3_perpendicular(way), vec3_cross(way, vec3_perpendicular(way)));
    }
}

/* The job keeps one direction, and each strand gets the turn from that to its own. */
bool follow_flow(mane_call *call, comb_job *job) {
    const mane_array *flow = mane_get(call, mane_binding(call), MANE_CURVE, "flow");
    if (!flow) {
        return true;
    }
    steering turns = {job, flow->data, mane_scratch(call, flow->count, sizeof(quat))};
    if (!turns.to_root || !mane_parallel_for(call, flow->count, 4096, steer_range, &turns)) {
        return false;
    }
    job->to_root = turns.to_root;
    job->direction = X_AXIS;
    job->part_side = NULL;
    return true;
}
