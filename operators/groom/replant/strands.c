/* Strands that were planted at rest, and ride the skin from there. */
#include "replant.h"

#include "strands/strands.h"
#include "surface/channels.h"
#include "values/attributes.h"

enum { GRAIN = 1024 };

bool open_skin(mane_call *call, mesh_view mesh, const char *port, skin *out) {
    out->mesh = mesh;
    return triangulate(call, &mesh, &out->triangles) &&
           (out->triangles.count > 0 || mane_fail(call, "`%s` has no faces", port)) &&
           bvh_build(call, out->triangles.points, out->triangles.count, mesh.P, &out->tree);
}

bool bind_strands(mane_call *call, mane_value *binding, const skin *rest, mane_value *strands) {
    size_t count = array_count(call, binding, MANE_WHOLE, "anchors");
    anchor *anchors = (anchor *)array_data(call, binding, MANE_WHOLE, "anchors");
    vec2 *uvs = mane_add(call, strands, MANE_CURVE, "root_uv", MANE_F32, 2, count);
    quat *frames = mane_add(call, binding, MANE_CURVE, "root_frame", MANE_F32, 4, count);
    vec3 *rest_roots = bind_rest_pose(call, binding, MANE_CURVE, count);
    if (mane_stopped(call) ||
        !sample_surface(call, &rest->mesh, &rest->triangles, anchors, count, frames, uvs)) {
        return false;
    }
    for (size_t strand = 0; rest_roots && strand < count; strand++) {
        rest_roots[strand] = place_on(rest, anchors[strand]);
    }
    return mane_share(call, strands, MANE_POINT, "velocity", NULL) &&
           mane_refer(call, strands, "mesh", NULL) &&
           mane_refer(call, binding, "strands", strands) &&
           bind_surface(call, binding, &rest->mesh, &rest->triangles, anchors, count) &&
           bind_surface_channels(call, binding);
}

typedef struct riding {
    frames_job frames;
    pose_frames_fn *pose_frames;
    vec3 *roots;
} riding;

static void ride_range(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const riding *job = user;
    job->pose_frames(&job->frames, begin, end, job->roots + begin);
}

bool output_strands(mane_call *call) {
    const mane_value *binding = mane_binding(call);
    size_t count = array_count(call, binding, MANE_WHOLE, "anchors");
    mane_value *out = mane_copy(call, mane_referred(call, binding, "strands"));
    atomic_bool overflowed = false;
    riding job = {{.anchors = array_data(call, binding, MANE_WHOLE, "anchors"),
                   .rest_frames = array_data(call, binding, MANE_CURVE, "root_frame"),
                   .frames = mane_add(call, out, MANE_CURVE, "root_frame", MANE_F32, 4, count),
                   .overflowed = &overflowed},
                  PICK_KERNEL(call, pose_frames),
                  mane_scratch(call, count, sizeof(vec3))};
    if (!job.roots || !job.frames.frames ||
        !pose_surface(call, binding, "mesh", &job.frames.pose) ||
        !mane_parallel_for(call, count, GRAIN, ride_range, &job)) {
        return false;
    }
    strand_placing placing = {{.curves = view_curves(call, out)},
                              job.roots,
                              job.frames.rest_frames,
                              job.frames.frames,
                              .mirrored = job.frames.pose.handedness < 0};
    return move_rigidly(call, out, &placing) && add_rest_pose(call, binding, out, MANE_CURVE) &&
           add_surface_channels(call, binding, out, MANE_CURVE) &&
           mane_refer(call, out, "mesh", mane_input(call, "mesh")) &&
           mane_output(call, "geometry", out);
}
