/* A bake has its skin on the baked frames only. In between, skin and roots take the arc that best
 * fits their motion, unless `base_mesh` shows the true path. */
#include "between.h"

#include "motion/arcs.h"
#include "motion/cuts.h"
#include "motion/sub_frame.h"
#include "strands/strands.h"
#include "values/attributes.h"

/* In cm. A bake does not know the radius of its points. */
#define CLEARANCE 0.1f

/* Sample 0 is the sub-frame itself, and the knots follow. */
enum { FIRST_SAMPLE = 1, LAST_SAMPLE = 1 + LAST_KNOT, SAMPLE_COUNT };

typedef struct samples {
    float times[SAMPLE_COUNT];
    mesh_view skin; /* without a value if the two frames have none in common */
    const vec3 *skin_P[SAMPLE_COUNT];
    vec3 *roots[SAMPLE_COUNT];
    quat *frames[SAMPLE_COUNT]; /* NULL for hair without root frames */
} samples;

static vec3 *on_arc(mane_call *call, const body_arc *arc, const vec3 *from, const vec3 *to,
                    size_t count, float time) {
    vec3 *P = mane_scratch(call, count, sizeof *P);
    if (P) {
        follow_arc(arc, from, to, count, time, P);
    }
    return P;
}

static quat *frames_at(mane_call *call, const sub_frame *between, float time) {
    const quat *from = between->from.root_frame;
    const quat *to = between->to.root_frame;
    quat *frames = from && to ? mane_scratch(call, between->to.curve_count, sizeof *frames) : NULL;
    for (size_t curve = 0; frames && curve < between->to.curve_count; curve++) {
        frames[curve] = frame_between(from[curve], to[curve], time);
    }
    return frames;
}

static bool guess_samples(mane_call *call, const sub_frame *between, samples *out) {
    const curves_view *from = &between->from;
    const curves_view *to = &between->to;
    const vec3 *roots[2] = {gather_roots(call, from), gather_roots(call, to)};
    if (!roots[0] || !roots[1]) {
        return false;
    }
    if (from->mesh && to->mesh && points_correspond(call, from->mesh, to->mesh)) {
        out->skin = view_mesh(call, from->mesh);
    }
    const mesh_view *skin = &out->skin;
    const vec3 *skin_to = array_data(call, to->mesh, MANE_POINT, "P");
    body_arc arc = skin->value ? fit_arc(skin->P, skin_to, skin->point_count)
                               : fit_arc(roots[0], roots[1], from->curve_count);
    for (int s = 0; s < SAMPLE_COUNT; s++) {
        float time = out->times[s] = s ? (float)(s - FIRST_SAMPLE) / LAST_KNOT : between->time;
        out->skin_P[s] = on_arc(call, &arc, skin->P, skin_to, skin->point_count, time);
        out->roots[s] = on_arc(call, &arc, roots[0], roots[1], from->curve_count, time);
        out->frames[s] = frames_at(call, between, time);
    }
    return !mane_stopped(call);
}

/* Moves the skin by as much as `base_mesh` strays from its own arc. That is nothing on the baked
 * frames, even if the two meshes lie apart. */
static bool correct_skin(mane_call *call, const samples *guess, const vec3 *out[SAMPLE_COUNT]) {
    const vec3 *wired[SAMPLE_COUNT];
    size_t count = guess->skin.point_count;
    for (size_t s = 0; s < SAMPLE_COUNT; s++) {
        mesh_view mesh = view_mesh(call, mane_input_sample(call, "base_mesh", 0, s));
        wired[s] = mesh.P;
        if (mesh.point_count != count) {
            mane_fail(call,
                      "base_mesh has %zu points, but the skin in the bake has %zu; wire the mesh "
                      "that the baked hair grows on, or none",
                      mesh.point_count, count);
            return false;
        }
    }
    body_arc arc = fit_arc(wired[FIRST_SAMPLE], wired[LAST_SAMPLE], count);
    for (int s = 0; s < SAMPLE_COUNT; s++) {
        vec3 *P =
            on_arc(call, &arc, wired[FIRST_SAMPLE], wired[LAST_SAMPLE], count, guess->times[s]);
        for (size_t i = 0; P && i < count; i++) {
            P[i] = vec3_add(guess->skin_P[s][i], vec3_sub(wired[s][i], P[i]));
        }
        out[s] = P;
    }
    return !mane_stopped(call);
}

typedef struct root_job {
    const samples *guess;
    const vec3 *skin_P[SAMPLE_COUNT];
    triangulation triangles;
    bvh tree;
} root_job;

/* A root keeps its place and its frame relative to the triangle under it. */
static void ride_triangle(const root_job *job, size_t curve, const bvh_hit *hit) {
    const samples *at = job->guess;
    surface_frame on[SAMPLE_COUNT];
    for (int s = 0; s < SAMPLE_COUNT; s++) {
        on[s] =
            frame_on_triangle(job->skin_P[s], job->triangles.points[hit->triangle], hit->weights);
    }
    vec3 places[2];
    quat frames[2];
    for (int end = 0; end < 2; end++) {
        int s = end ? LAST_SAMPLE : FIRST_SAMPLE;
        quat back = quat_conjugate(on[s].frame);
        places[end] = quat_rotate(back, vec3_sub(at->roots[s][curve], on[s].point));
        frames[end] = at->frames[s] ? quat_mul(back, at->frames[s][curve]) : QUAT_IDENTITY;
    }
    for (int s = 0; s < SAMPLE_COUNT; s++) {
        vec3 place = vec3_lerp(places[0], places[1], at->times[s]);
        at->roots[s][curve] = vec3_add(on[s].point, quat_rotate(on[s].frame, place));
        if (at->frames[s]) {
            at->frames[s][curve] =
                quat_mul(on[s].frame, frame_between(frames[0], frames[1], at->times[s]));
        }
    }
}

static void ride_skin(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const root_job *job = user;
    bvh_hit hit = {0};
    for (size_t curve = begin; curve < end; curve++) {
        if (bvh_closest(&job->tree, job->guess->roots[FIRST_SAMPLE][curve], INFINITY, &hit)) {
            ride_triangle(job, curve, &hit);
        }
    }
}

static bool follow_base_mesh(mane_call *call, size_t root_count, samples *at) {
    root_job job = {.guess = at};
    bool done = correct_skin(call, at, job.skin_P) &&
                triangulate(call, &at->skin, &job.triangles) &&
                bvh_build(call, job.triangles.points, job.triangles.count, at->skin.P, &job.tree) &&
                mane_parallel_for(call, root_count, STRANDS_PER_TASK, ride_skin, &job);
    for (int s = 0; s < SAMPLE_COUNT; s++) {
        at->skin_P[s] = job.skin_P[s];
    }
    return done;
}

static bool add_colliders(mane_call *call, const samples *at, sub_frame *between) {
    size_t listed = mane_input_count(call, "collision_meshes");
    bool with_skin = at->skin.value && mane_param_bool(call, "collide_with_base_mesh");
    moving_mesh *colliders = mane_scratch(call, listed + with_skin, sizeof *colliders);
    bounds reach = reach_of_strands(between);
    between->colliders = colliders;
    between->collider_count = listed + with_skin;
    between->spans = listed > 0;
    for (size_t link = 0; colliders && link < listed; link++) {
        const mane_value *meshes[KNOT_COUNT];
        for (size_t knot = 0; knot < KNOT_COUNT; knot++) {
            meshes[knot] = mane_input_sample(call, "collision_meshes", link, FIRST_SAMPLE + knot);
        }
        const vec3 *P[KNOT_COUNT];
        mesh_view mesh = positions_at_knots(call, meshes, P);
        if (!pose_moving_mesh(call, &mesh, P, reach, &colliders[link])) {
            return false;
        }
    }
    return colliders && (!with_skin || pose_moving_mesh(call, &at->skin, at->skin_P + FIRST_SAMPLE,
                                                        reach, &colliders[listed]));
}

static bool add_skin(mane_call *call, const samples *at, mane_value *hair) {
    if (!at->skin.value) {
        return true;
    }
    mane_value *skin = mane_copy(call, mane_referred(call, hair, "mesh"));
    return add_copy(call, skin, MANE_POINT, "P", MANE_F32, 3, at->skin_P[0],
                    at->skin.point_count) &&
           mane_refer(call, hair, "mesh", skin);
}

static bool is_still(const mane_call *call, const mane_value *from, const mane_value *to) {
    return same_or_both_absent(call, from, to, MANE_POINT, "P");
}

const mane_value *hair_between(mane_call *call, const mane_value *from, const mane_value *to,
                               double blend) {
    const mane_value *blended = mane_interpolate(call, from, to, blend);
    if (!blended || !points_correspond(call, from, to) || cut_between(call, from, to) ||
        (is_still(call, from, to) && !mane_input_count(call, "base_mesh"))) {
        return blended;
    }
    sub_frame between = {.from = view_curves(call, from),
                         .to = view_curves(call, to),
                         .time = (float)blend,
                         .released = {released_strands(call, from), released_strands(call, to)},
                         .holds_roots_only = true,
                         .held_count = 1,
                         .clearance = CLEARANCE * (float)call->scene->units_per_cm};
    size_t count = between.from.curve_count;
    samples at = {0};
    if (!guess_samples(call, &between, &at) ||
        (mane_input_count(call, "base_mesh") && !follow_base_mesh(call, count, &at))) {
        return NULL;
    }
    for (int s = 0; s < SAMPLE_COUNT; s++) {
        *(s ? &between.knots[s - FIRST_SAMPLE] : &between.now) =
            (hold_pose){at.roots[s], at.frames[s]};
    }
    mane_value *hair = mane_copy(call, blended);
    vec3 *P = add_vec3s(call, hair, MANE_POINT, "P", between.from.point_count);
    bool done = P && add_colliders(call, &at, &between) && place_sub_frame(call, &between, P) &&
                (!at.frames[0] || add_copy(call, hair, MANE_CURVE, "root_frame", MANE_F32, 4,
                                           at.frames[0], count)) &&
                add_skin(call, &at, hair);
    return done ? hair : NULL;
}
