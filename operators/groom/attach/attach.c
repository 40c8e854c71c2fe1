/* Attaches curves to a mesh: each strand moves rigidly with the skin under its root. An animated
 * strand keeps its shape relative to its own root frame, so motion that the hair and the mesh share
 * is not applied twice. */
#include "attach.h"

#include "simd/finite.h"
#include "strands/batch.h"
#include "surface/channels.h"
#include "values/attributes.h"

enum { GRAIN = 1024 };

typedef struct riding {
    frames_job skin;
    pose_frames_fn *pose_frames;
    const vec3 *gaps;
    const quat *own_frames, *own_rest_frames; /* the input's; NULL when they have not turned */
    vec3 *roots;
    quat *turned_frames; /* the skin's at rest, turned as the input's have */
} riding;

static vquat turned_frames(const riding *job, size_t first, size_t left) {
    vquat own_turn = vquat_mul(load_quats(job->own_frames + first, left),
                               vquat_conjugate(load_quats(job->own_rest_frames + first, left)));
    own_turn = vquat_select(vquat_dot(own_turn, own_turn) > TINY_SQUARED, vquat_normalize(own_turn),
                            vquat_all(QUAT_IDENTITY));
    return vquat_mul(own_turn, load_quats(job->skin.rest_frames + first, left));
}

static void pose_range(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const riding *job = user;
    job->pose_frames(&job->skin, begin, end, job->roots + begin);
}

/* A strand that has turned by itself and its gap turn differently, so the gap is added here. */
static void ride_range(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const riding *job = user;
    vec3 skin[GRAIN + 1];
    job->pose_frames(&job->skin, begin, end, skin);
    for (size_t s = begin; s < end; s += LANES) {
        size_t left = end - s;
        turning turn = turn_between_lanes(load_quats(job->skin.rest_frames + s, left),
                                          load_quats(job->skin.frames + s, left),
                                          job->skin.pose.handedness < 0);
        vvec3 gap = turned_by(&turn, load_vec3s(job->gaps + s, left));
        store_vec3s(job->roots + s, left, vvec3_add(load_vec3s(skin + (s - begin), left), gap));
        store_quats(job->turned_frames + s, left, turned_frames(job, s, left));
    }
}

static bool ride(mane_call *call, const curves_view *hair, mane_value *out) {
    const mane_value *binding = mane_binding(call);
    const mane_array *rest_frames = mane_get(call, binding, MANE_CURVE, "own_frame");
    bool turned = rest_frames &&
                  !same_array(mane_get(call, hair->value, MANE_CURVE, "root_frame"), rest_frames);
    size_t count = hair->curve_count;
    atomic_bool overflowed = false;
    riding job = {.skin = {.anchors = array_data(call, binding, MANE_WHOLE, "anchors"),
                           .rest_frames = array_data(call, binding, MANE_CURVE, "root_frame"),
                           .overflowed = &overflowed},
                  .pose_frames = PICK_KERNEL(call, pose_frames),
                  .gaps = array_data(call, binding, MANE_CURVE, "gap"),
                  .own_frames = turned ? hair->root_frame : NULL,
                  .own_rest_frames = turned ? rest_frames->data : NULL,
                  .roots = mane_scratch(call, count, sizeof(vec3)),
                  .turned_frames = mane_scratch(call, turned ? count : 0, sizeof(quat))};
    job.skin.frames = mane_add(call, out, MANE_CURVE, "root_frame", MANE_F32, 4, count);
    if (!job.roots || !job.turned_frames || !job.skin.frames ||
        !pose_surface(call, binding, "mesh", &job.skin.pose) ||
        !mane_parallel_for(call, count, GRAIN, turned ? ride_range : pose_range, &job)) {
        return false;
    }
    vouch_finite(call, out, MANE_CURVE, "root_frame", overflowed);
    strand_placing placing = {{.curves = view_curves(call, out)},
                              job.roots,
                              turned ? job.turned_frames : job.skin.rest_frames,
                              job.skin.frames,
                              job.skin.pose.handedness < 0,
                              turned ? NULL : job.gaps};
    return move_rigidly(call, out, &placing);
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
