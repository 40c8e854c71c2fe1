/* How a surface turns, in three passes.
 *
 * A gauge is a triangle that measures its own turn since rest: the rotation part of its
 * deformation, which for a triangle has a closed form. A joint is a point of the mesh, and turns by
 * the mean of the gauges around it, weighted by area. A patch is a triangle under an anchor, and
 * blends its three joints, which makes the turn continuous across edges.
 *
 * Averaging turns, where most programs average normals and tangents, needs no orientation and no
 * manifold: doubled, flipped and branching faces all agree on a rigid motion. A gauge loses its
 * weight as it collapses, so it leaves the mean without a jump. */
#include "common/surface.h"

#include "common/attributes.h"

#include <string.h>

enum { GRAIN = 1024, SETTLING_ROUNDS = 4 };

/* Turns whose quaternions are this near one of them are all within 60 degrees of their mean. */
#define AGREEING 0.87f

typedef struct gauge {
    triangle points;
    /* The rest frame's x axis is the first edge over its length; its y axis is a sum of both. */
    float x_of_first, y_of_first, y_of_second;
    float area; /* doubled */
    quat from_rest;
} gauge;

typedef struct reading {
    packed turn;
    float weight;
} reading;

typedef struct surface_header {
    int32_t point_count;
    float handedness;
} surface_header;

typedef struct posing {
    const vec3 *P;
    float handedness;
    const gauge *gauges;
    const int32_t *joint_offsets, *joint_gauges;
    const triangle *patch_points, *patch_joints;
    reading *readings;
    packed *joints;
    const reading *fallback; /* for a joint without gauges */
    patch *patches;
} posing;

static float mesh_handedness(const mane_call *call, const mane_value *mesh) {
    matrix own_space = mesh_matrix(call, mesh);
    return matrix_determinant(&own_space) < 0 ? -1.0f : 1.0f;
}

/* ---- Binding --------------------------------------------------------------------------------- */

/* The area is 0 for a sliver. */
static gauge make_gauge(const vec3 *P, triangle points) {
    vec3 first = vec3_sub(P[points.at[1]], P[points.at[0]]);
    vec3 second = vec3_sub(P[points.at[2]], P[points.at[0]]);
    vec3 across = vec3_cross(first, second);
    float area = vec3_length(across);
    float size = max_float(vec3_dot(first, first), vec3_dot(second, second));
    if (!(area > SLIVER * size && area * area > TINY_SQUARED)) {
        return (gauge){.points = points};
    }
    float length = vec3_length(first);
    vec3 x = vec3_scale(first, 1 / length);
    vec3 z = vec3_scale(across, 1 / area);
    return (gauge){.points = points,
                   .x_of_first = 1 / length,
                   .y_of_first = -vec3_dot(x, second) / area,
                   .y_of_second = length / area,
                   .area = area,
                   .from_rest = quat_conjugate(quat_from_axes(x, vec3_cross(z, x), z))};
}

static int32_t *unnumbered(mane_call *call, size_t count) {
    int32_t *numbers = mane_scratch(call, count, sizeof *numbers);
    if (numbers) {
        memset(numbers, 0xff, count * sizeof *numbers);
    }
    return numbers;
}

/* Numbers the triangles under anchors in the mesh's order, and the anchors after them. */
static size_t number_patches(int32_t *patch_of, size_t triangle_count, anchor *anchors,
                             size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (anchors[i].triangle >= 0) {
            patch_of[anchors[i].triangle] = 0;
        }
    }
    int32_t patch_count = 0;
    for (size_t t = 0; t < triangle_count; t++) {
        patch_of[t] = patch_of[t] < 0 ? -1 : patch_count++;
    }
    for (size_t i = 0; i < count; i++) {
        if (anchors[i].triangle >= 0) {
            anchors[i].triangle = patch_of[anchors[i].triangle];
        }
    }
    return (size_t)patch_count;
}

static bool bind_patches(mane_call *call, mane_value *binding, const triangulation *triangles,
                         const int32_t *patch_of, size_t count, int32_t *joint_of,
                         size_t *joint_count) {
    triangle *points = add_table(call, binding, "surface_points", count, sizeof *points);
    triangle *corners = add_table(call, binding, "surface_corners", count, sizeof *corners);
    triangle *joints = add_table(call, binding, "surface_joints", count, sizeof *joints);
    int32_t *faces = add_ints(call, binding, MANE_WHOLE, "surface_faces", count);
    if (!points || !corners || !joints || !faces) {
        return false;
    }
    for (size_t t = 0; t < triangles->count; t++) {
        int32_t p = patch_of[t];
        if (p < 0) {
            continue;
        }
        points[p] = triangles->points[t];
        corners[p] = triangles->corners[t];
        faces[p] = triangles->faces[t];
        for (int i = 0; i < 3; i++) {
            int32_t *joint = &joint_of[points[p].at[i]];
            *joint = *joint < 0 ? (int32_t)(*joint_count)++ : *joint;
            joints[p].at[i] = *joint;
        }
    }
    return true;
}

/* The gauges around joints, then the mesh's largest, for joints that have no other. */
static size_t choose_gauges(const vec3 *P, const triangulation *triangles, const int32_t *joint_of,
                            gauge *gauges) {
    size_t count = 0;
    gauge largest = {.area = 0};
    for (size_t t = 0; t < triangles->count; t++) {
        gauge next = make_gauge(P, triangles->points[t]);
        const int32_t *at = next.points.at;
        if (next.area > 0 &&
            (joint_of[at[0]] >= 0 || joint_of[at[1]] >= 0 || joint_of[at[2]] >= 0)) {
            gauges[count++] = next;
        }
        largest = t == 0 || next.area > largest.area ? next : largest;
    }
    gauges[count] = largest;
    return triangles->count > 0 ? count + 1 : 0;
}

static bool bind_joints(mane_call *call, mane_value *binding, const gauge *gauges,
                        size_t gauge_count, const int32_t *joint_of, size_t joint_count) {
    int32_t *offsets = add_ints(call, binding, MANE_WHOLE, "surface_offsets", joint_count + 1);
    if (!offsets) {
        return false;
    }
    size_t slots = gauge_count > 0 ? 3 * (gauge_count - 1) : 0;
    memset(offsets, 0, (joint_count + 1) * sizeof *offsets);
    for (size_t slot = 0; slot < slots; slot++) {
        int32_t joint = joint_of[gauges[slot / 3].points.at[slot % 3]];
        if (joint >= 0) {
            offsets[joint]++;
        }
    }
    for (size_t j = 0; j < joint_count; j++) {
        offsets[j + 1] += offsets[j];
    }
    int32_t *around =
        add_ints(call, binding, MANE_WHOLE, "surface_around", (size_t)offsets[joint_count]);
    for (size_t slot = slots; around && slot-- > 0;) {
        int32_t joint = joint_of[gauges[slot / 3].points.at[slot % 3]];
        if (joint >= 0) {
            around[--offsets[joint]] = (int32_t)(slot / 3);
        }
    }
    return around != NULL;
}

bool bind_surface(mane_call *call, mane_value *binding, const mesh_view *rest,
                  const triangulation *triangles, anchor *anchors, size_t count) {
    int32_t *patch_of = unnumbered(call, triangles->count);
    int32_t *joint_of = unnumbered(call, rest->point_count);
    gauge *gauges = mane_scratch(call, triangles->count + 1, sizeof *gauges);
    if (!patch_of || !joint_of || !gauges) {
        return false;
    }
    size_t patch_count = number_patches(patch_of, triangles->count, anchors, count);
    size_t joint_count = 0;
    if (!bind_patches(call, binding, triangles, patch_of, patch_count, joint_of, &joint_count)) {
        return false;
    }
    size_t gauge_count = choose_gauges(rest->P, triangles, joint_of, gauges);
    surface_header header = {(int32_t)rest->point_count, mesh_handedness(call, rest->value)};
    return keep_table(call, binding, "surface_header", &header, 1, sizeof header) &&
           keep_table(call, binding, "surface_gauges", gauges, gauge_count, sizeof *gauges) &&
           bind_joints(call, binding, gauges, gauge_count, joint_of, joint_count);
}

triangulation bound_triangles(const mane_call *call, const mane_value *binding) {
    return (triangulation){
        .count = array_count(call, binding, MANE_WHOLE, "surface_faces"),
        .points = (triangle *)array_data(call, binding, MANE_WHOLE, "surface_points"),
        .corners = (triangle *)array_data(call, binding, MANE_WHOLE, "surface_corners"),
        .faces = (int32_t *)array_data(call, binding, MANE_WHOLE, "surface_faces")};
}

/* ---- Posing ---------------------------------------------------------------------------------- */

static reading read_gauge(const gauge *rest, const vec3 *P, float handedness) {
    vec3 origin = P[rest->points.at[0]];
    vec3 first = vec3_scale(vec3_sub(P[rest->points.at[1]], origin), handedness);
    vec3 second = vec3_scale(vec3_sub(P[rest->points.at[2]], origin), handedness);
    vec3 across = vec3_cross(first, second);
    float area = vec3_length(across);
    if (!(area > 1e-6f * rest->area && area < INFINITY && rest->area > 0)) {
        return (reading){{0, 0, 0, 1}, 0};
    }
    vec3 z = vec3_scale(across, 1 / area);
    vec3 y = vec3_add_scaled(vec3_scale(first, rest->y_of_first), second, rest->y_of_second);
    /* Halfway between where the x axis went and where the y axis says it went. */
    vec3 x = vec3_normalize_or(vec3_add_scaled(vec3_cross(y, z), first, rest->x_of_first), first);
    quat turn = quat_mul(quat_from_axes(x, vec3_cross(z, x), z), rest->from_rest);
    return (reading){{turn.x, turn.y, turn.z, turn.w}, min_float(area, rest->area)};
}

static void read_gauges(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const posing *job = user;
    for (size_t g = begin; g < end; g++) {
        job->readings[g] = read_gauge(&job->gauges[g], job->P, job->handedness);
    }
}

/* The mean of readings, each taken on the side of `near`. One that is half a turn away has no side,
 * so its weight fades there. */
static packed mean_turn(const posing *job, size_t joint, packed near, bool *agreeing) {
    packed sum = {0};
    float total = 0;
    float least = 1;
    for (int32_t k = job->joint_offsets[joint]; k < job->joint_offsets[joint + 1]; k++) {
        const reading *next = &job->readings[job->joint_gauges[k]];
        float side = packed_sum(next->turn * near)[0];
        sum += next->turn * (next->weight * clamp_float(2 * side, -1, 1));
        total += next->weight;
        least = min_float(least, next->weight > 0 ? fabsf(side) : 1);
    }
    *agreeing = least > AGREEING;
    sum /= total;
    return sum / sqrtf(packed_sum(sum * sum)[0]);
}

static void turn_joints(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const posing *job = user;
    for (size_t joint = begin; joint < end; joint++) {
        const reading *heaviest = job->fallback;
        float weight = 0;
        for (int32_t k = job->joint_offsets[joint]; k < job->joint_offsets[joint + 1]; k++) {
            const reading *next = &job->readings[job->joint_gauges[k]];
            heaviest = next->weight > weight ? next : heaviest;
            weight = max_float(weight, next->weight);
        }
        packed turn = heaviest->turn;
        bool settled = weight == 0;
        for (int round = 0; !settled && round < SETTLING_ROUNDS; round++) {
            turn = mean_turn(job, joint, turn, &settled);
        }
        job->joints[joint] = turn;
    }
}

static inline placement step_from(placement origin, vec3 position, packed turn) {
    float side = copysignf(1, packed_sum(turn * origin.turn)[0]);
    return (placement){packed_vec3(position) - origin.position, turn * side - origin.turn};
}

static void span_patches(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const posing *job = user;
    for (size_t p = begin; p < end; p++) {
        const int32_t *point = job->patch_points[p].at;
        const int32_t *joint = job->patch_joints[p].at;
        placement origin = {packed_vec3(job->P[point[0]]), job->joints[joint[0]]};
        job->patches[p] =
            (patch){origin, step_from(origin, job->P[point[1]], job->joints[joint[1]]),
                    step_from(origin, job->P[point[2]], job->joints[joint[2]])};
    }
}

bool pose_surface(mane_call *call, const mane_value *binding, const char *port, surface_pose *out) {
    mesh_view mesh = view_mesh(call, mane_input(call, port));
    const surface_header *rest = array_data(call, binding, MANE_WHOLE, "surface_header");
    if (mesh.point_count != (size_t)rest->point_count) {
        return fail_changed_count(call, port, mesh.point_count, (size_t)rest->point_count);
    }
    size_t gauge_count = array_count(call, binding, MANE_WHOLE, "surface_gauges");
    size_t joint_count = array_count(call, binding, MANE_WHOLE, "surface_offsets") - 1;
    size_t patch_count = array_count(call, binding, MANE_WHOLE, "surface_points");
    posing job = {.P = mesh.P,
                  .handedness = rest->handedness * mesh_handedness(call, mesh.value),
                  .gauges = array_data(call, binding, MANE_WHOLE, "surface_gauges"),
                  .joint_offsets = array_data(call, binding, MANE_WHOLE, "surface_offsets"),
                  .joint_gauges = array_data(call, binding, MANE_WHOLE, "surface_around"),
                  .patch_points = array_data(call, binding, MANE_WHOLE, "surface_points"),
                  .patch_joints = array_data(call, binding, MANE_WHOLE, "surface_joints"),
                  .readings = mane_scratch(call, gauge_count, sizeof(reading)),
                  .joints = mane_scratch(call, joint_count, sizeof(packed)),
                  .patches = mane_scratch(call, patch_count, sizeof(patch))};
    if (!job.readings || !job.joints || !job.patches) {
        return false;
    }
    *out = (surface_pose){job.patches, job.handedness};
    job.fallback = &job.readings[gauge_count > 0 ? gauge_count - 1 : 0];
    return mane_parallel_for(call, gauge_count, GRAIN, read_gauges, &job) &&
           mane_parallel_for(call, joint_count, GRAIN, turn_joints, &job) &&
           mane_parallel_for(call, patch_count, GRAIN, span_patches, &job);
}
