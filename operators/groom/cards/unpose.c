#include "unpose.h"

#include "spatial/bvh.h"
#include "surface/surface.h"
#include "values/skeleton.h"

typedef struct unposing {
    const curves_view *hair;
    triangulation triangles;
    bvh tree; /* of the posed skin */
    anchor *anchors;
    vec3 *roots; /* in the bind pose, like these */
    quat *frames;
    frames_job turns; /* from the bind pose to the hair's */
    pose_frames_fn *pose_frames;
    const vec3 *bind_points;
} unposing;

static void anchor_range(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const unposing *job = user;
    bvh_hit hit = {0};
    for (size_t strand = begin; strand < end; strand++) {
        bvh_closest(&job->tree, strand_root(job->hair, strand), INFINITY, &hit);
        job->anchors[strand] = (anchor){hit.triangle, hit.weights[1], hit.weights[2]};
        job->roots[strand] =
            anchor_position(job->bind_points, job->triangles.points, job->anchors[strand]);
        job->turns.frames[strand] = QUAT_IDENTITY;
    }
}

static void unturn_range(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const unposing *job = user;
    vec3 posed[STRANDS_PER_TASK];
    job->pose_frames(&job->turns, begin, end, posed);
    for (size_t strand = begin; strand < end; strand++) {
        quat back = quat_conjugate(job->turns.frames[strand]);
        vec3 above = vec3_sub(strand_root(job->hair, strand), posed[strand - begin]);
        job->roots[strand] = vec3_add(job->roots[strand], quat_rotate(back, above));
        job->frames[strand] = quat_normalize(quat_mul(back, job->hair->root_frame[strand]));
    }
}

/* The skin turns each root as it does for `scatter` and `attach`, so a groom that was made in the
 * bind pose comes back as it was. */
static bool unpose_roots(mane_call *call, const mesh_view *bind, unposing *job) {
    size_t count = job->hair->curve_count;
    mesh_view posed = view_mesh(call, job->hair->mesh);
    mane_value *surface = mane_create(call, MANE_RECORD);
    atomic_bool overflowed = false;
    quat *turns = mane_scratch(call, count, sizeof *turns);
    job->anchors = mane_scratch(call, count, sizeof(anchor));
    job->turns = (frames_job){
        .anchors = job->anchors, .rest_frames = turns, .frames = turns, .overflowed = &overflowed};
    job->pose_frames = PICK_KERNEL(call, pose_frames);
    job->bind_points = bind->P;
    return !mane_stopped(call) &&
           bvh_build(call, job->triangles.points, job->triangles.count, posed.P, &job->tree) &&
           mane_parallel_for(call, count, STRANDS_PER_TASK, anchor_range, job) &&
           bind_surface(call, surface, bind, &job->triangles, job->anchors, count) &&
           pose_surface_as(call, surface, &posed, &job->turns.pose) &&
           mane_parallel_for(call, count, STRANDS_PER_TASK, unturn_range, job);
}

bool unpose_hair(mane_call *call, curves_view *hair) {
    const mane_value *skin = hair->mesh ? in_bind_pose(call, hair->mesh) : NULL;
    if (!skin || skin == hair->mesh) {
        return !mane_stopped(call);
    }
    mesh_view bind = view_mesh(call, skin);
    mane_value *moved = mane_copy(call, hair->value);
    unposing job = {
        .hair = hair,
        .roots = mane_scratch(call, hair->curve_count, sizeof(vec3)),
        .frames = mane_add(call, moved, MANE_CURVE, "root_frame", MANE_F32, 4, hair->curve_count)};
    if (!triangulate(call, &bind, &job.triangles) || job.triangles.count == 0) {
        return !mane_stopped(call);
    }
    strand_placing placing = {{.curves = *hair}, job.roots, hair->root_frame, .to = job.frames};
    const mane_value *settled = unpose_roots(call, &bind, &job) &&
                                        move_rigidly(call, moved, &placing) &&
                                        mane_refer(call, moved, "mesh", skin)
                                    ? mane_settle(call, moved)
                                    : NULL;
    return settled && view_framed_curves(call, settled, hair);
}

/* A `transform` of the character moves its bind pose too. False without a skeleton. */
static bool find_bind_move(mane_call *call, const mane_value *from, const mane_value *to,
                           matrix *move) {
    const mane_attribute *next;
    for (size_t i = 0; from && to && (next = mane_attribute_at(call, from, i)); i++) {
        mane_attribute later = {next->domain, next->name,
                                mane_get(call, to, next->domain, next->name)};
        joint_pose before;
        joint_pose now;
        if (later.array && read_joint_pose(next, &before) && read_joint_pose(&later, &now) &&
            matrix_invert(&before.bind, move)) {
            *move = matrix_mul(&now.bind, move);
            return true;
        }
    }
    return false;
}

bool add_bind_offsets(mane_call *call, const mane_value *made, const mane_value *made_on,
                      const mane_value *skin, mane_value *mesh) {
    matrix move;
    if (!find_bind_move(call, made_on, skin, &move)) {
        return true;
    }
    mesh_view bind = view_mesh(call, made);
    const vec3 *P = array_data(call, mesh, MANE_POINT, "P");
    vec3 *offsets = add_vec3s(call, mesh, MANE_POINT, BIND_OFFSET, bind.point_count);
    for (size_t i = 0; offsets && i < bind.point_count; i++) {
        offsets[i] = vec3_sub(matrix_point(&move, bind.P[i]), P[i]);
    }
    return offsets != NULL;
}
