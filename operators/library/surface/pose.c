/* The local rotation of a deforming surface. A gauge is a triangle whose rotation since rest is
 * measured: the polar decomposition of its deformation gradient, which has a closed form. A joint
 * is a mesh point, and takes the area-weighted mean rotation of the gauges around it. An anchor
 * interpolates its triangle's three joints barycentrically.
 *
 * Averaging rotations, rather than normals and tangents, needs no consistent winding and no
 * manifold: duplicate, flipped and branching faces all agree on a rigid motion. A gauge's weight
 * falls to zero as it collapses, so the mean stays continuous.
 *
 * The rotations are matrices. Quaternions would be cheaper, but blending them means choosing the
 * shorter arc, and that choice flips whenever a limb swings 180 degrees from the skin beside it. */
#include "surface/gauge.h"

#include "surface/inversion.h"
#include "surface/numbering.h"
#include "values/attributes.h"

enum { GROUP_GRAIN = 64, JOINT_GRAIN = 1024 };

static void turn_joints(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const posing job = *(const posing *)user;
    const reading unturned = {{1, 0, 0, 1}, {0, 1, 0, 1}, {0, 0, 1, 1}};
    for (size_t joint = begin; joint < end; joint++) {
        reading sum = {{0}, {0}, {0}};
        for (int32_t k = job.joint_offsets[joint]; k < job.joint_offsets[joint + 1]; k++) {
            const reading *next = &job.readings[job.joint_gauges[k]];
            sum = (reading){sum.x + next->x, sum.y + next->y, sum.z + next->z};
        }
        if (sum.x[3] == 0) {
            sum = job.readings[job.largest_gauge].x[3] > 0 ? job.readings[job.largest_gauge]
                                                           : unturned;
        }
        float share = 1 / sum.x[3];
        job.joints[joint] = (affine){sum.x * share, sum.y * share, sum.z * share,
                                     quad_load_vec3(&job.P[job.joint_points[joint]])};
    }
}

bool pose_surface_as(mane_call *call, const mane_value *binding, const mesh_view *mesh,
                     surface_pose *out) {
    const surface_header *rest = array_data(call, binding, MANE_WHOLE, "surface_header");
    size_t joint_count = array_count(call, binding, MANE_WHOLE, "surface_joint_points");
    size_t group_count =
        joint_count > 0 ? array_count(call, binding, MANE_WHOLE, "surface_gauges") : 0;
    posing job = {.P = mesh->P,
                  .handedness = rest->handedness * mesh_handedness(call, mesh->value),
                  .largest_gauge = rest->largest_gauge,
                  .groups = array_data(call, binding, MANE_WHOLE, "surface_gauges"),
                  .joint_points = array_data(call, binding, MANE_WHOLE, "surface_joint_points"),
                  .joint_offsets = array_data(call, binding, MANE_WHOLE, "surface_offsets"),
                  .joint_gauges = array_data(call, binding, MANE_WHOLE, "surface_around"),
                  .readings = mane_scratch(call, group_count * MAX_LANES, sizeof(reading)),
                  .joints = mane_scratch(call, joint_count, sizeof(affine))};
    *out = (surface_pose){job.joints, array_data(call, binding, MANE_WHOLE, "surface_joints"),
                          job.handedness};
    bool posed =
        job.readings && job.joints &&
        mane_parallel_for(call, group_count, GROUP_GRAIN, PICK_KERNEL(call, read_gauges), &job) &&
        mane_parallel_for(call, joint_count, JOINT_GRAIN, turn_joints, &job);
    if (posed) {
        steady_joints(call, binding, &job, joint_count);
    }
    return posed;
}

bool pose_surface(mane_call *call, const mane_value *binding, const char *port, surface_pose *out) {
    mesh_view mesh = view_mesh(call, mane_input(call, port));
    const surface_header *rest = array_data(call, binding, MANE_WHOLE, "surface_header");
    if (!check_bound_count(call, port, "points", mesh.point_count, (size_t)rest->point_count) ||
        !check_numbering(call, mane_referred(call, binding, "surface_topology"), port) ||
        !pose_surface_as(call, binding, &mesh, out)) {
        return false;
    }
    check_inversion(call, binding, mesh.P, out->handedness, port);
    return true;
}
