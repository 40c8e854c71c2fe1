/* Attaches curves to a mesh: each strand moves rigidly with the skin under its root. An animated
 * strand keeps its shape relative to its own root frame, so motion that the hair and the mesh share
 * is not applied twice. */
#include "attach.h"

#include "simd/finite.h"
#include "surface/channels.h"
#include "values/attributes.h"

enum { GRAIN = 1024 };

typedef struct riding {
    frames_job skin;
    pose_frames_fn *pose_frames;
    const vec3 *gaps;
    const int32_t *offsets;
    const vec3 *shape;
    const quat *own_frames, *own_rest_frames; /* the input's; NULL when they have not turned */
    vec3 *P;
} riding;

/* For each lane, the rotation from the frame `from` to the frame `to`. A mirrored frame has its y
 * axis negated, to stay right-handed; the result restores the reflection. */
static void between_frames(vquat from, vquat to, float handedness, affine maps[LANES]) {
    if (handedness < 0) {
        to = vquat_mul(to, vquat_all((quat){0, 1, 0, 0}));
    }
    vquat turn = vquat_mul(to, vquat_conjugate(from));
    vvec3 x = vquat_x_axis(turn);
    vvec3 z = vquat_z_axis(turn);
    quad columns[3][LANES];
    vectors_to_quads(x, columns[0]);
    vectors_to_quads(vvec3_cross(z, x), columns[1]);
    vectors_to_quads(z, columns[2]);
    for (size_t lane = 0; lane < LANES; lane++) {
        maps[lane] = (affine){.x = columns[0][lane] * handedness,
                              .y = columns[1][lane] * handedness,
                              .z = columns[2][lane] * handedness};
    }
}

/* Moves up to four strands from `first` on, whose anchors are now at `skin`. Returns the sum of
 * their points, for the overflow check. */
static quad ride_strands(const riding *job, size_t first, size_t end, const vec3 *skin) {
    size_t left = end - first;
    vquat from = load_quats(job->skin.rest_frames + first, left);
    vquat to = load_quats(job->skin.frames + first, left);
    affine of_skin[LANES];
    affine of_strand[LANES];
    between_frames(from, to, job->skin.pose.handedness, of_skin);
    if (job->own_frames) {
        vquat own_turn = vquat_mul(load_quats(job->own_frames + first, left),
                                   vquat_conjugate(load_quats(job->own_rest_frames + first, left)));
        own_turn = vquat_select(vquat_dot(own_turn, own_turn) > TINY_SQUARED,
                                vquat_normalize(own_turn), vquat_all(QUAT_IDENTITY));
        between_frames(vquat_mul(own_turn, from), to, job->skin.pose.handedness, of_strand);
    }
    quad sum = {0};
    for (size_t lane = 0; lane < LANES && lane < left; lane++) {
        size_t s = first + lane;
        affine place = job->own_frames ? of_strand[lane] : of_skin[lane];
        place.origin =
            quad_from_vec3(skin[lane]) + affine_turn(&of_skin[lane], quad_load_vec3(&job->gaps[s]));
        const vec3 *shape = job->shape + job->offsets[s];
        sum += affine_apply_all(&place, quad_load_vec3(shape), shape, job->P + job->offsets[s],
                                (size_t)(job->offsets[s + 1] - job->offsets[s]));
    }
    return sum;
}

static void ride_range(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const riding *job = user;
    vec3 skin[GRAIN];
    job->pose_frames(&job->skin, begin, end, skin);
    quad sum = {0};
    for (size_t s = begin; s < end; s += LANES) {
        sum += ride_strands(job, s, end, skin + (s - begin));
    }
    watch_quad(job->skin.overflowed, sum);
}

static bool ride(mane_call *call, const curves_view *hair, mane_value *out) {
    const mane_value *binding = mane_binding(call);
    const mane_array *rest_frames = mane_get(call, binding, MANE_CURVE, "own_frame");
    bool turned = rest_frames &&
                  !same_array(mane_get(call, hair->value, MANE_CURVE, "root_frame"), rest_frames);
    atomic_bool overflowed = false;
    riding job = {.skin = {.anchors = array_data(call, binding, MANE_WHOLE, "anchors"),
                           .rest_frames = array_data(call, binding, MANE_CURVE, "root_frame"),
                           .overflowed = &overflowed},
                  .pose_frames = PICK_KERNEL(call, pose_frames),
                  .gaps = array_data(call, binding, MANE_CURVE, "gap"),
                  .offsets = hair->offsets,
                  .shape = array_data(call, out, MANE_POINT, "P"),
                  .own_frames = turned ? hair->root_frame : NULL,
                  .own_rest_frames = turned ? rest_frames->data : NULL};
    job.P = add_vec3s(call, out, MANE_POINT, "P", hair->point_count);
    job.skin.frames = mane_add(call, out, MANE_CURVE, "root_frame", MANE_F32, 4, hair->curve_count);
    if (!job.P || !job.skin.frames || !pose_surface(call, binding, "mesh", &job.skin.pose) ||
        !mane_parallel_for(call, hair->curve_count, GRAIN, ride_range, &job)) {
        return false;
    }
    vouch_finite(call, out, MANE_POINT, "P", overflowed);
    vouch_finite(call, out, MANE_CURVE, "root_frame", overflowed);
    return true;
}

static bool evaluate(mane_call *call) {
    const mane_value *binding = mane_binding(call);
    curves_view hair = view_curves(call, mane_input(call, "hair"));
    mane_value *out = mane_copy(call, hair.value);
    return add_derived(call, "hair", reorder_points, out) && ride(call, &hair, out) &&
           mane_share(call, out, MANE_POINT, "velocity", NULL) &&
           mane_share(call, out, MANE_CURVE, "root_uv",
                      mane_get(call, binding, MANE_CURVE, "root_uv")) &&
           add_rest_pose(call, binding, out, MANE_CURVE) &&
           add_surface_channels(call, binding, out, MANE_CURVE) &&
           mane_refer(call, out, "mesh", mane_input(call, "mesh")) &&
           mane_output(call, "hair", out);
}

static const mane_port INPUTS[] = {
    {.name = "hair", .type = MANE_CURVES, .help = "Curves groomed on the mesh's rest pose."},
    {.name = "mesh", .type = MANE_MESH, .help = "The skin that the strands follow."},
    {.name = "rest_mesh",
     .type = MANE_MESH,
     .flags = MANE_PORT_OPTIONAL,
     .stages = MANE_STAGE_BIND,
     .help = "The pose that the hair was groomed on. Default: `mesh` at the rest frame."},
};

static const mane_port OUTPUTS[] = {
    {.name = "hair",
     .type = MANE_CURVES,
     .passes = "hair",
     .help = "The curves on the moving skin, with its `root_frame`, `root_uv` and channels."},
};

static const mane_param PARAMS[] = {
    {.name = "auto_reverse",
     .kind = MANE_BOOL,
     .default_json = "true",
     .stages = MANE_STAGE_BIND,
     .help = "Turns round the strands that are stored tip first."},
};

static const mane_operator ATTACH = {
    MANE_OPERATOR_SIZES,
    .name = "attach",
    .help = "Attaches imported curves to a mesh: each moves rigidly with the skin under its root.",
    MANE_INPUTS(INPUTS),
    MANE_OUTPUTS(OUTPUTS),
    MANE_PARAMS(PARAMS),
    .bind = bind_attach,
    .evaluate = evaluate,
    .flags = MANE_OPERATOR_DECLARES_DENSITY,
};

static bool register_all(mane_registrar *registrar) {
    return registrar->add_operator(registrar, &ATTACH);
}

MANE_PLUGIN(register_all);
