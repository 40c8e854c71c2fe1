/* Makes curves ride a mesh: each strand moves rigidly with the skin under its root. A strand that
 * is animated already keeps its shape as seen from its own root frame, so motion that the hair and
 * the mesh share is not applied twice. */
#include "attach.h"

#include "common/attributes.h"
#include "common/surface_channels.h"

enum { GRAIN = 1024 };

typedef struct riding {
    surface_pose pose;
    const anchor *anchors;
    const vec3 *gaps;
    const quat *rest_frames;
    const int32_t *offsets;
    const vec3 *shape;
    const quat *own_frames, *own_rest_frames; /* the input's; NULL when they have not turned */
    vec3 *P;
    quat *frames;
} riding;

static affine rotation_of(quat q) {
    return (affine){.x = 2 * (packed){0.5f - q.y * q.y - q.z * q.z, q.x * q.y + q.z * q.w,
                                      q.x * q.z - q.y * q.w},
                    .y = 2 * (packed){q.x * q.y - q.z * q.w, 0.5f - q.x * q.x - q.z * q.z,
                                      q.y * q.z + q.x * q.w},
                    .z = 2 * (packed){q.x * q.z + q.y * q.w, q.y * q.z - q.x * q.w,
                                      0.5f - q.x * q.x - q.y * q.y}};
}

/* Takes what lies in the frame `from` to the same place in `to`. A mirrored frame has its y axis
 * negated, to stay right-handed, and this undoes that. */
static affine between_frames(quat from, quat to, float handedness) {
    if (handedness < 0) {
        to = quat_mul(to, (quat){0, 1, 0, 0});
    }
    affine map = rotation_of(quat_mul(to, quat_conjugate(from)));
    return (affine){.x = map.x * handedness, .y = map.y * handedness, .z = map.z * handedness};
}

static void ride_strand(const riding *job, size_t s, vec3 skin) {
    quat from = job->rest_frames[s];
    affine place = between_frames(from, job->frames[s], job->pose.handedness);
    packed moved_root = packed_vec3(skin) + affine_turn(&place, packed_load(&job->gaps[s]));
    if (job->own_frames) {
        quat own_turn = quat_mul(job->own_frames[s], quat_conjugate(job->own_rest_frames[s]));
        place = between_frames(quat_mul(quat_normalize(own_turn), from), job->frames[s],
                               job->pose.handedness);
    }
    place.origin = moved_root;
    const vec3 *shape = job->shape;
    vec3 *P = job->P;
    int32_t last = job->offsets[s + 1];
    packed root = packed_load(&shape[job->offsets[s]]);
    for (int32_t p = job->offsets[s]; p < last; p++) {
        packed_store_vec3(&P[p], affine_apply(&place, packed_load(&shape[p]) - root));
    }
}

static void ride_range(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const riding *job = user;
    vec3 skin[GRAIN];
    pose_frames(&job->pose, job->anchors, job->rest_frames, begin, end, skin, job->frames + begin);
    for (size_t s = begin; s < end; s++) {
        ride_strand(job, s, skin[s - begin]);
    }
}

static bool ride(mane_call *call, const curves_view *hair, mane_value *out) {
    const mane_value *binding = mane_binding(call);
    const mane_array *rest_frames = mane_get(call, binding, MANE_CURVE, "own_frame");
    bool turned = rest_frames &&
                  !same_array(mane_get(call, hair->value, MANE_CURVE, "root_frame"), rest_frames);
    riding job = {.anchors = array_data(call, binding, MANE_WHOLE, "anchors"),
                  .gaps = array_data(call, binding, MANE_CURVE, "gap"),
                  .rest_frames = array_data(call, binding, MANE_CURVE, "root_frame"),
                  .offsets = hair->offsets,
                  .shape = array_data(call, out, MANE_POINT, "P"),
                  .own_frames = turned ? hair->root_frame : NULL,
                  .own_rest_frames = turned ? rest_frames->data : NULL};
    job.P = add_vec3s(call, out, MANE_POINT, "P", hair->point_count);
    job.frames = mane_add(call, out, MANE_CURVE, "root_frame", MANE_F32, 4, hair->curve_count);
    return job.P && job.frames && pose_surface(call, binding, "mesh", &job.pose) &&
           mane_parallel_for(call, hair->curve_count, GRAIN, ride_range, &job);
}

static bool evaluate(mane_call *call) {
    const mane_value *binding = mane_binding(call);
    curves_view hair = view_curves(call, mane_input(call, "hair"));
    mane_value *out = mane_copy(call, hair.value);
    return add_derived(call, "hair", reorder_points, out) && ride(call, &hair, out) &&
           mane_share(call, out, MANE_POINT, "velocity", NULL) &&
           mane_share(call, out, MANE_CURVE, "root_uv",
                      mane_get(call, binding, MANE_CURVE, "root_uv")) &&
           add_surface_channels(call, binding, out, MANE_CURVE) &&
           mane_refer(call, out, "mesh", mane_input(call, "mesh")) &&
           mane_output(call, "hair", out);
}

static const mane_port INPUTS[] = {
    {.name = "hair", .type = MANE_CURVES, .help = "Curves groomed on the mesh's rest pose."},
    {.name = "mesh", .type = MANE_MESH, .help = "The skin to ride."},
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
    .help = "Makes imported curves ride a mesh, each moving rigidly with the skin under its root.",
    MANE_INPUTS(INPUTS),
    MANE_OUTPUTS(OUTPUTS),
    MANE_PARAMS(PARAMS),
    .bind = bind_attach,
    .evaluate = evaluate,
};

static bool register_all(mane_registrar *registrar) {
    return registrar->add_operator(registrar, &ATTACH);
}

MANE_PLUGIN(register_all);
