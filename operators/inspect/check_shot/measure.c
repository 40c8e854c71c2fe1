#include "measure.h"

#include "clear_balls.h"
#include "strands/strands.h"
#include "values/attributes.h"

#include <stdio.h>
#include <string.h>

enum { GRAIN = 256, DENSE_GRAIN = 2048, HISTORY = 3, MESH_NAME_SIZE = 24 };

/* With fewer, it does not pay to find out whether clear balls can be used. */
enum { DENSE_POINTS_PER_FACE = 4 };

/* Of its first span: a root may lie a little under its skin. */
#define ROOT_SHARE 0.25f

typedef struct measuring {
    const curves_view *hair;
    const float *rest_lengths;       /* or NULL */
    const vec3 *before, *two_before; /* or NULL */
    float fps;
    bool spans, uses_balls;
    obstacle mesh;
    strand_scores *scores;
} measuring;

static bool has_history(mane_call *call) {
    return mane_frame(call) - (HISTORY - 1) >= call->scene->first_frame;
}

static bool looks_for_crossed_strands(mane_call *call) {
    return mane_param_bool(call, "check_strand_crossings") &&
           mane_frame(call) - 1 >= call->scene->first_frame;
}

bool declare_measures(mane_call *call) {
    if (!mane_input_count(call, "hair")) {
        return mane_input_count(call, "mesh") ||
               mane_fail(call, "there is nothing to check; wire hair or mesh");
    }
    double frame = mane_frame(call);
    const double frames[HISTORY] = {frame, frame - 1, frame - 2};
    mane_need_input(call, "hair", frames,
                    has_history(call) ? HISTORY : 1 + looks_for_crossed_strands(call));
    return true;
}

/* The collision meshes, and then the hair's own if it is checked. NULL past the last. */
static const mane_value *mesh_at(mane_call *call, const curves_view *hair, size_t index,
                                 char name[MESH_NAME_SIZE]) {
    size_t links = mane_input_count(call, "collision_meshes");
    (void)snprintf(name, MESH_NAME_SIZE, "%zu", index);
    if (index < links) {
        return mane_input_link(call, "collision_meshes", index);
    }
    return index == links && mane_param_bool(call, "check_base_mesh") ? hair->mesh : NULL;
}

static bool bind_hair(mane_call *call, mane_value *binding) {
    curves_view hair = view_curves(call, mane_input(call, "hair"));
    if (mane_param_bool(call, "check_base_mesh") && !hair.mesh) {
        return mane_fail(call, "check_base_mesh is on, but the hair carries no mesh; attach it to "
                               "one, or wire the mesh to collision_meshes");
    }
    float *lengths = add_floats(call, binding, MANE_CURVE, "length", hair.curve_count);
    for (size_t s = 0; lengths && s < hair.curve_count; s++) {
        lengths[s] = strand_length(&hair, s);
    }
    char name[MESH_NAME_SIZE];
    const mane_value *mesh = NULL;
    for (size_t i = 0; (mesh = mesh_at(call, &hair, i, name)); i++) {
        const mane_value *bound = bind_obstacle(call, mesh);
        int32_t suits_balls =
            hair.point_count > DENSE_POINTS_PER_FACE * view_mesh(call, mesh).face_count &&
            is_one_closed_surface(call, mesh);
        if (!bound || !mane_refer(call, binding, name, bound) ||
            !keep_table(call, binding, name, &suits_balls, 1, sizeof suits_balls)) {
            return false;
        }
    }
    return lengths != NULL;
}

bool bind_measures(mane_call *call) {
    mane_value *binding = mane_create(call, MANE_RECORD);
    const mane_value *mesh = mane_input(call, "mesh");
    const mane_value *bound = mesh ? bind_obstacle(call, mesh) : NULL;
    return (!mesh || (bound && mane_refer(call, binding, "mesh", bound))) &&
           (!mane_input(call, "hair") || bind_hair(call, binding)) && mane_keep(call, binding);
}

bool measure_faces(mane_call *call, self_crossings *out) {
    obstacle mesh;
    return pose_obstacle(call, mane_referred(call, mane_binding(call), "mesh"),
                         mane_input(call, "mesh"), "mesh", &mesh) &&
           find_self_crossings(call, &mesh, out);
}

bool hair_meets_tangled_mesh(mane_call *call, const curves_view *hair) {
    char name[MESH_NAME_SIZE];
    const mane_value *mesh = NULL;
    self_crossings found = {0};
    for (size_t i = 0; found.pairs == 0 && (mesh = mesh_at(call, hair, i, name)); i++) {
        obstacle posed;
        if (!pose_obstacle(call, mane_referred(call, mane_binding(call), name), mesh,
                           "a collision mesh", &posed) ||
            !find_self_crossings(call, &posed, &found)) {
            return false;
        }
    }
    return found.pairs > 0;
}

static void measure_motion(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const measuring *job = user;
    const curves_view *hair = job->hair;
    for (size_t s = begin; s < end; s++) {
        strand_scores scores = {{0}};
        if (job->rest_lengths && job->rest_lengths[s] > 0) {
            scores.of[STRETCH] = max_float(strand_length(hair, s) / job->rest_lengths[s] - 1, 0);
        }
        float squared = 0;
        for (int32_t p = hair->offsets[s]; job->before && p < hair->offsets[s + 1]; p++) {
            squared = max_float(
                squared, vec3_distance_squared(vec3_sub(hair->P[p], job->before[p]),
                                               vec3_sub(job->before[p], job->two_before[p])));
        }
        scores.of[ACCELERATION] = sqrtf(squared) * job->fps * job->fps;
        job->scores[s] = scores;
    }
}

/* Roots are left out: they belong in the skin. */
static void measure_depths(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const measuring *job = user;
    const curves_view *hair = job->hair;
    bvh_hit hint = {0};
    clear_balls known = {0};
    for (size_t s = begin; s < end; s++) {
        float *scores = job->scores[s].of;
        bool from_outside = true;
        for (int32_t p = hair->offsets[s] + 1; p < hair->offsets[s + 1]; p++) {
            if (job->uses_balls && is_in_clear_ball(&known, hair->P[p])) {
                continue;
            }
            surface_gap gap;
            if (!measure_gap(&job->mesh, hair->P[p], INFINITY, &hint, &gap)) {
                return;
            }
            if (gap.distance > 0) {
                add_clear_ball(&known, hair->P[p], gap.distance);
            }
            scores[PENETRATION] = max_float(-gap.distance, scores[PENETRATION]);
            vec3 from =
                vec3_lerp(hair->P[p - 1], hair->P[p], p == hair->offsets[s] + 1 ? ROOT_SHARE : 0);
            if (job->spans && from_outside && gap.distance >= 0 &&
                gap.distance < vec3_distance(from, hair->P[p])) {
                scores[SPANS] += pierces_obstacle(&job->mesh, from, hair->P[p]) ? 1.0f : 0.0f;
            }
            from_outside = gap.distance >= 0;
        }
    }
}

static bool measure_against(mane_call *call, const mane_value *mesh, const char *name,
                            measuring *job) {
    const mane_value *binding = mane_binding(call);
    const int32_t *suits_balls = array_data(call, binding, MANE_WHOLE, name);
    bool tries_balls = *suits_balls && !job->spans;
    self_crossings found = {0};
    if (!pose_obstacle(call, mane_referred(call, binding, name), mesh, "a collision mesh",
                       &job->mesh) ||
        (tries_balls && !find_self_crossings(call, &job->mesh, &found))) {
        return false;
    }
    job->uses_balls = tries_balls && found.pairs == 0;
    return mane_parallel_for(call, job->hair->curve_count, job->uses_balls ? DENSE_GRAIN : GRAIN,
                             measure_depths, job);
}

/* A float32 that is not finite never gets this far: the node that made it fails. */
static void count_not_finite(const mane_call *call, const curves_view *hair,
                             strand_scores *scores) {
    const mane_attribute *next = NULL;
    for (size_t i = 0; (next = mane_attribute_at(call, hair->value, i)); i++) {
        bool per_point = strcmp(next->domain, MANE_POINT) == 0;
        if (next->array->scalar != MANE_F64 ||
            !(per_point || strcmp(next->domain, MANE_CURVE) == 0)) {
            continue;
        }
        const double *numbers = next->array->data;
        for (size_t s = 0, k = 0; s < hair->curve_count; s++) {
            size_t end =
                (per_point ? (size_t)hair->offsets[s + 1] : s + 1) * next->array->components;
            for (; k < end; k++) {
                scores[s].of[NOT_FINITE] += isfinite(numbers[k]) ? 0.0f : 1.0f;
            }
        }
    }
}

/* The points of an earlier frame, if its strands are the same. */
static const vec3 *earlier_points(mane_call *call, const curves_view *hair, size_t sample) {
    const mane_value *earlier = mane_input_sample(call, "hair", 0, sample);
    if (!same_array(mane_get(call, earlier, MANE_WHOLE, "offsets"),
                    mane_get(call, hair->value, MANE_WHOLE, "offsets"))) {
        mane_report(call, MANE_WARNING,
                    "the strands' point counts change, so acceleration is not checked");
        return NULL;
    }
    return array_data(call, earlier, MANE_POINT, "P");
}

const strand_scores *measure_strands(mane_call *call, const curves_view *hair) {
    const mane_value *binding = mane_binding(call);
    const mane_array *lengths = mane_get(call, binding, MANE_CURVE, "length");
    measuring job = {.hair = hair,
                     .rest_lengths = lengths->count == hair->curve_count ? lengths->data : NULL,
                     .two_before = has_history(call) ? earlier_points(call, hair, 2) : NULL,
                     .fps = (float)call->scene->fps,
                     .spans = mane_param_bool(call, "check_spans"),
                     .scores = mane_scratch(call, hair->curve_count, sizeof(strand_scores))};
    job.before = job.two_before ? earlier_points(call, hair, 1) : NULL;
    if (!job.rest_lengths) {
        mane_report(call, MANE_WARNING, "the number of strands changes, so stretch is not checked");
    }
    if (!job.scores || !mane_parallel_for(call, hair->curve_count, GRAIN, measure_motion, &job)) {
        return NULL;
    }
    char name[MESH_NAME_SIZE];
    const mane_value *mesh = NULL;
    for (size_t i = 0; (mesh = mesh_at(call, hair, i, name)); i++) {
        if (!measure_against(call, mesh, name, &job)) {
            return NULL;
        }
    }
    count_not_finite(call, hair, job.scores);
    const vec3 *before = looks_for_crossed_strands(call) ? earlier_points(call, hair, 1) : NULL;
    return !before || count_crossed_strands(call, hair, before, job.scores) ? job.scores : NULL;
}
