/* The procedural sources. Each is a function of a site's id or of its position at rest. */
#include "channel.h"

#include "math/noise.h"
#include "math/random.h"
#include "spatial/bvh.h"

enum { GRAIN = 4096, STREAM_CHANNEL = 0x63680000 };

typedef struct painting {
    const vec3 *positions;
    int32_t seed;
    int octaves;
    matrix to_noise;
    vec3 origin, slope;
    float radius;
    const bvh *target; /* or NULL */
    float *out;
} painting;

/* A strand's position is its root, and a face's its centre. */
static vec3 element_position(const sites *on, const mesh_view *mesh, size_t i) {
    if (on->domain == CORNERS) {
        return mesh->P[mesh->vertices[i]];
    }
    int32_t size = mesh->offsets[i + 1] - mesh->offsets[i];
    if (on->domain == CURVES) {
        return size > 0 ? mesh->P[mesh->offsets[i]] : (vec3){0, 0, 0};
    }
    vec3 middle = {0, 0, 0};
    for (int32_t c = mesh->offsets[i]; c < mesh->offsets[i + 1]; c++) {
        middle = vec3_add_scaled(middle, mesh->P[mesh->vertices[c]], 1 / (float)size);
    }
    return middle;
}

static const vec3 *site_positions(mane_call *call, const sites *on) {
    mesh_view elements = view_mesh(call, on->geometry);
    if (on->domain == POINTS) {
        return elements.P;
    }
    vec3 *positions = mane_scratch(call, on->count, sizeof *positions);
    for (size_t i = 0; positions && i < on->count; i++) {
        positions[i] = element_position(on, &elements, i);
    }
    return positions;
}

/* Hashes the attribute's name, so that two attributes painted with one seed differ. */
static uint32_t name_stream(const char *name) {
    uint64_t hash = STREAM_CHANNEL;
    for (; *name; name++) {
        hash = random_mix(hash + (unsigned char)*name);
    }
    return (uint32_t)hash;
}

static void paint_random(mane_call *call, const sites *on, float *out) {
    int32_t seed = mane_param_int(call, "seed");
    uint32_t stream = name_stream(mane_param_text(call, "name"));
    if (!on->on_curves) {
        const int32_t *ids = on->on_mesh ? NULL : array_data(call, on->geometry, MANE_POINT, "id");
        for (size_t i = 0; i < on->count; i++) {
            out[i] = random_unit(seed, ids ? ids[i] : (int32_t)i, stream);
        }
        return;
    }
    curves_view hair = view_curves(call, on->geometry);
    for (size_t s = 0; s < hair.curve_count; s++) {
        size_t count = on->domain == CURVES ? 1 : curve_point_count(&hair, s);
        for (uint32_t k = 0; k < count; k++) {
            *out++ = random_unit(seed, curve_id(&hair, s), stream + k);
        }
    }
}

static bool paint_along(mane_call *call, const sites *on, float *out) {
    if (!on->on_curves || on->domain != POINTS) {
        return mane_fail(call, "the source \"along\" runs from root to tip, so it needs curves and "
                               "the domain \"point\"");
    }
    curves_view hair = view_curves(call, on->geometry);
    for (size_t s = 0; s < hair.curve_count; s++) {
        float length = 0;
        for (int32_t p = hair.offsets[s]; p < hair.offsets[s + 1]; p++) {
            length += p > hair.offsets[s] ? vec3_distance(hair.P[p - 1], hair.P[p]) : 0;
            out[p] = length;
        }
        for (int32_t p = hair.offsets[s]; length > 0 && p < hair.offsets[s + 1]; p++) {
            out[p] /= length;
        }
    }
    return true;
}

/* Noise is sampled in the mesh's object space, scaled to scene units, so it follows the mesh's
 * placement. */
static matrix noise_space(mane_call *call, const sites *on) {
    const mane_value *mesh = on->on_mesh ? on->geometry : mane_referred(call, on->geometry, "mesh");
    matrix placement = mesh_matrix(call, mesh);
    double size = mane_param_float(call, "noise_scale");
    for (int axis = 0; axis < 3; axis++) {
        double *column = placement.m[axis];
        double length = sqrt(column[0] * column[0] + column[1] * column[1] + column[2] * column[2]);
        for (int row = 0; row < 3; row++) {
            column[row] = length > 0 ? column[row] * size / length : (row == axis) * size;
        }
    }
    matrix inverse;
    return matrix_invert(&placement, &inverse) ? inverse : MATRIX_IDENTITY;
}

static void noise_range(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const painting *job = user;
    for (size_t i = begin; i < end; i++) {
        vec3 position = matrix_point(&job->to_noise, job->positions[i]);
        /* Noise seldom passes 0.5 either way, and a map should use its whole range. */
        job->out[i] = clamp_float(0.5f + fractal_noise_at(job->seed, position, job->octaves), 0, 1);
    }
}

/* Without both ends, the gradient runs from the lowest site to the highest. */
static bool plan_gradient(mane_call *call, const sites *on, painting *job) {
    vec3 start = param_vec3(call, "start");
    vec3 end = param_vec3(call, "end");
    if (mane_param_is_set(call, "start") != mane_param_is_set(call, "end")) {
        return mane_fail(call, "a gradient needs both start and end, or neither");
    }
    if (!mane_param_is_set(call, "start")) {
        vec3 up = scene_up(call->scene);
        float low = INFINITY;
        float high = -INFINITY;
        for (size_t i = 0; i < on->count; i++) {
            low = min_float(low, vec3_dot(job->positions[i], up));
            high = max_float(high, vec3_dot(job->positions[i], up));
        }
        start = vec3_scale(up, low);
        end = vec3_scale(up, high);
    }
    float squared = vec3_distance_squared(start, end);
    job->origin = start;
    job->slope = vec3_scale(vec3_sub(end, start), squared > TINY_SQUARED ? 1 / squared : 0);
    return true;
}

static void gradient_range(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const painting *job = user;
    for (size_t i = begin; i < end; i++) {
        job->out[i] =
            clamp_float(vec3_dot(vec3_sub(job->positions[i], job->origin), job->slope), 0, 1);
    }
}

static void distance_range(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const painting *job = user;
    bvh_hit hit = {0};
    for (size_t i = begin; i < end; i++) {
        float distance = job->radius;
        if (!job->target) {
            distance = vec3_distance(job->positions[i], job->origin);
        } else if (bvh_closest(job->target, job->positions[i], job->radius, &hit)) {
            distance = sqrtf(hit.distance_squared);
        }
        job->out[i] = min_float(distance / job->radius, 1);
    }
}

static bool paint_distance(mane_call *call, const sites *on, painting job) {
    job.origin = param_vec3(call, "center");
    job.radius = param_float(call, "radius");
    bvh tree;
    if (mane_input(call, "target")) {
        mesh_view target = view_mesh(call, mane_input(call, "target"));
        triangulation triangles;
        if (!triangulate(call, &target, &triangles) ||
            !bvh_build(call, triangles.points, triangles.count, target.P, &tree)) {
            return false;
        }
        job.target = &tree;
    }
    return mane_parallel_for(call, on->count, GRAIN, distance_range, &job);
}

bool paint_pattern(mane_call *call, const sites *on, float *out) {
    int source = mane_param_int(call, "source");
    if (source == RANDOM) {
        paint_random(call, on, out);
        return true;
    }
    if (source == ALONG) {
        return paint_along(call, on, out);
    }
    painting job = {.positions = site_positions(call, on), .out = out};
    if (!job.positions) {
        return false;
    }
    if (source == NOISE) {
        job.seed = mane_param_int(call, "seed");
        job.octaves = mane_param_int(call, "octaves");
        job.to_noise = noise_space(call, on);
        return mane_parallel_for(call, on->count, GRAIN, noise_range, &job);
    }
    return source == DISTANCE ? paint_distance(call, on, job)
                              : plan_gradient(call, on, &job) &&
                                    mane_parallel_for(call, on->count, GRAIN, gradient_range, &job);
}
