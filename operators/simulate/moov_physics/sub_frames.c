#include "sub_frames.h"

#include "motion/cuts.h"
#include "motion/sub_frame.h"
#include "strands/strands.h"
#include "values/attributes.h"

/* The clearance, in cm, of points that have no radius. */
#define LEAST_CLEARANCE 0.05f

static size_t listed_count(mane_call *call) {
    return mane_param_bool(call, "collide_with_meshes") ? mane_input_count(call, "collision_meshes")
                                                        : 0;
}

/* The skin comes after the listed meshes. */
static size_t collider_count(mane_call *call) {
    return listed_count(call) + mane_param_bool(call, "collide_with_base_mesh");
}

void declare_sub_frame(mane_call *call) {
    /* As the engine counts steps. */
    const double rounding = 1e-9;
    double start = mane_param_is_set(call, "start_frame") ? mane_param_float(call, "start_frame")
                                                          : call->scene->first_frame;
    double elapsed = mane_frame(call) - start;
    double steps = floor(elapsed + rounding);
    if (steps < 0 || elapsed - steps <= rounding) {
        return;
    }
    double frames[1 + KNOT_COUNT];
    list_knot_frames(mane_frame(call), start + steps, start + (steps + 1), frames);
    /* Only a walk round colliders looks at the knots between the frames. */
    for (size_t knot = 1; knot < LAST_KNOT && collider_count(call) == 0; knot++) {
        frames[1 + knot] = frames[1];
    }
    mane_need_input(call, "hair", frames, MANE_COUNT(frames));
    if (mane_param_bool(call, "collide_with_base_mesh")) {
        mane_need_input(call, "base_mesh", frames + 1, KNOT_COUNT);
    }
    if (listed_count(call) > 0) {
        mane_need_input(call, "collision_meshes", frames + 1, KNOT_COUNT);
    }
}

static const mane_value *hair_at_knot(mane_call *call, size_t knot) {
    return mane_input_sample(call, "hair", 0, 1 + knot);
}

/* The states have checked the strands on both frames, but not those in between. */
static bool view_hold(mane_call *call, const mane_value *hair, hold_pose *out) {
    curves_view view = view_curves(call, hair);
    *out = (hold_pose){view.P, view.root_frame};
    return same_or_both_absent(call, hair, mane_state(call), MANE_WHOLE, "offsets") ||
           mane_fail(call, "the hair's strands change between two frames; a simulation needs the "
                           "same strands throughout");
}

static bool add_collider(mane_call *call, const mane_value *const meshes[KNOT_COUNT], bounds reach,
                         moving_mesh *colliders, size_t *count) {
    if (!meshes[LAST_KNOT]) {
        return !mane_stopped(call);
    }
    const vec3 *P[KNOT_COUNT];
    mesh_view mesh = positions_at_knots(call, meshes, P);
    return pose_moving_mesh(call, &mesh, P, reach, &colliders[(*count)++]);
}

static const mane_value *skin_at_knot(mane_call *call, size_t knot) {
    return mane_input_count(call, "base_mesh")
               ? mane_input_sample(call, "base_mesh", 0, knot)
               : mane_referred(call, hair_at_knot(call, knot), "mesh");
}

static bool add_colliders(mane_call *call, sub_frame *between) {
    size_t listed = listed_count(call);
    size_t count = collider_count(call);
    moving_mesh *colliders = mane_scratch(call, count, sizeof *colliders);
    bounds reach = count > 0 ? reach_of_strands(between) : (bounds){0};
    between->colliders = colliders;
    for (size_t link = 0; colliders && link < count; link++) {
        const mane_value *meshes[KNOT_COUNT];
        for (size_t knot = 0; knot < KNOT_COUNT; knot++) {
            meshes[knot] = link < listed ? mane_input_sample(call, "collision_meshes", link, knot)
                                         : skin_at_knot(call, knot);
        }
        if (!add_collider(call, meshes, reach, colliders, &between->collider_count)) {
            return false;
        }
    }
    return colliders != NULL;
}

static bool move_points(mane_call *call, const curves_view *input, const mane_value *next,
                        float blend, vec3 *P) {
    sub_frame between = {
        .from = *input,
        .to = *input,
        .time = blend,
        .released = {released_strands(call, mane_state(call)), released_strands(call, next)},
        .now = {input->P, input->root_frame},
        .held_count = (size_t)mane_param_int(call, "root_vertex_count"),
        .clearance = max_float(param_float(call, "particle_radius"),
                               LEAST_CLEARANCE * (float)call->scene->units_per_cm),
        .spans = mane_param_bool(call, "collide_segments")};
    between.from.P = array_data(call, mane_state(call), MANE_POINT, "P");
    between.to.P = array_data(call, next, MANE_POINT, "P");
    for (size_t knot = 0; knot < KNOT_COUNT; knot++) {
        if (!view_hold(call, hair_at_knot(call, knot), &between.knots[knot])) {
            return false;
        }
    }
    return read_channel(call, hair_at_knot(call, LAST_KNOT), "pin_channel", &between.pins) &&
           add_colliders(call, &between) && place_sub_frame(call, &between, P);
}

static bool add_blend(mane_call *call, mane_value *hair, const char *name, const mane_value *state,
                      const mane_value *next, float blend) {
    const mane_array *to = mane_get(call, next, MANE_POINT, name);
    const float *from = array_data(call, state, MANE_POINT, name);
    float *blended = mane_add(call, hair, MANE_POINT, name, MANE_F32, to->components, to->count);
    for (size_t i = 0; blended && i < to->count * to->components; i++) {
        blended[i] = lerp_float(from[i], ((const float *)to->data)[i], blend);
    }
    return blended != NULL;
}

/* Moves each strand of a state rigidly, as its root has moved from the input `then`. */
static void carry_points(const curves_view *input, const curves_view *then, const vec3 *from,
                         vec3 *P) {
    for (size_t curve = 0; curve < input->curve_count; curve++) {
        quat turn = input->root_frame && then->root_frame
                        ? turn_between_frames(then->root_frame[curve], input->root_frame[curve])
                        : QUAT_IDENTITY;
        for (int32_t i = input->offsets[curve]; i < input->offsets[curve + 1]; i++) {
            P[i] = vec3_add(strand_root(input, curve),
                            quat_rotate(turn, vec3_sub(from[i], strand_root(then, curve))));
        }
    }
}

const mane_value *add_sub_frame(mane_call *call, mane_value *hair) {
    curves_view input = view_curves(call, mane_input(call, "hair"));
    double blend = 0;
    const mane_value *state = mane_state(call);
    const mane_value *next = mane_next_state(call, &blend);
    vec3 *P = add_vec3s(call, hair, MANE_POINT, "P", input.point_count);
    if (P && cut_between(call, state, next)) {
        bool jumped = has_jumped(call, next, &input);
        curves_view then = view_curves(call, hair_at_knot(call, jumped ? LAST_KNOT : 0));
        state = next = jumped ? next : state;
        carry_points(&input, &then, array_data(call, state, MANE_POINT, "P"), P);
    } else if (!P || !move_points(call, &input, next, (float)blend, P)) {
        return NULL;
    }
    bool done = add_blend(call, hair, "velocity", state, next, (float)blend) &&
                add_blend(call, hair, "strain", state, next, (float)blend);
    return done ? state : NULL;
}
