/* How a surface turns. A gauge is a triangle that measures its own turn since rest: the rotation
 * part of its deformation, which for a triangle has a closed form. A joint turns by the mean of the
 * gauges around it, weighted by area, and an anchor blends its triangle's three joints.
 *
 * Averaging turns, rather than normals and tangents, needs no orientation and no manifold: doubled,
 * flipped and branching faces all agree on a rigid motion. A gauge loses its weight as it
 * collapses, so it leaves the mean without a jump.
 *
 * The turns are matrices. Quaternions would be cheaper, but blending them means choosing the short
 * way round, and that choice flips whenever a limb swings half a turn from the skin beside it. */
#include "common/surface_gauge.h"

#include "common/strands.h"

enum { GROUP_GRAIN = 512, JOINT_GRAIN = 2048 };

/* A gauge that has shrunk below this share of its area reads only rounding. */
#define COLLAPSED 1e-6f

/* A rotation's columns times a weight, which is also the fourth float of each. */
typedef struct reading {
    quad x, y, z;
} reading;

typedef struct posing {
    const vec3 *P;
    float handedness;
    int32_t largest_gauge;
    const gauges *groups;
    const int32_t *joint_points, *joint_offsets, *joint_gauges;
    reading *readings;
    affine *joints;
} posing;

LANE_INLINE vvec3 gauge_edge(const gauges *rest, const vec3 *P, int corner) {
    quad edges[LANES];
    EACH_LANE
    for (size_t lane = 0; lane < LANES; lane++) {
        const int32_t *at = rest->points[lane].at;
        edges[lane] = quad_load_vec3(&P[at[corner]]) - quad_load_vec3(&P[at[0]]);
    }
    return vquat_vector(quads_to_lanes(edges));
}

/* One column of the rotation to the axes `now`, given that row of the rest axes. */
LANE_INLINE void weighted_column(const vvec3 now[3], vvec3 rest_row, vfloat weight,
                                 quad columns[LANES]) {
    vvec3 column = vvec3_add_scaled(vvec3_scale(now[0], rest_row.x), now[1], rest_row.y);
    column = vvec3_add_scaled(column, now[2], rest_row.z);
    column = vvec3_where(weight > 0, vvec3_scale(column, weight));
    lanes_to_quads((vquat){column.x, column.y, column.z, weight}, columns);
}

static void read_group(const posing *job, const gauges *rest, reading *out) {
    vvec3 first = gauge_edge(rest, job->P, 1);
    vvec3 second = gauge_edge(rest, job->P, 2);
    vvec3 across = vvec3_cross(first, second);
    vfloat area = vvec3_length(across);
    vvec3 z = vvec3_scale(across, 1 / area);
    vvec3 y = vvec3_add_scaled(vvec3_scale(first, rest->y_of_first), second, rest->y_of_second);
    /* Halfway between where the x axis went and where the y axis says it went. */
    vvec3 x = vvec3_add_scaled(vvec3_cross(y, z), first, rest->x_of_first);
    x = vvec3_scale(x, 1 / vvec3_length(x));
    vint usable = (area > rest->area * COLLAPSED) & (vvec3_dot(x, x) > 0.5f);
    vfloat weight = vfloat_where(usable, vfloat_min(area, rest->area));

    vvec3 now[3] = {x, vvec3_cross(z, x), vvec3_scale(z, vfloat_all(job->handedness))};
    vvec3 rest_z = vvec3_cross(rest->x, rest->y);
    quad columns[3][LANES];
    weighted_column(now, (vvec3){rest->x.x, rest->y.x, rest_z.x}, weight, columns[0]);
    weighted_column(now, (vvec3){rest->x.y, rest->y.y, rest_z.y}, weight, columns[1]);
    weighted_column(now, (vvec3){rest->x.z, rest->y.z, rest_z.z}, weight, columns[2]);
    EACH_LANE
    for (size_t lane = 0; lane < LANES; lane++) {
        out[lane] = (reading){columns[0][lane], columns[1][lane], columns[2][lane]};
    }
}

static void read_gauges(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const posing *job = user;
    for (size_t group = begin; group < end; group++) {
        read_group(job, &job->groups[group], job->readings + group * LANES);
    }
}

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

bool pose_surface(mane_call *call, const mane_value *binding, const char *port, surface_pose *out) {
    mesh_view mesh = view_mesh(call, mane_input(call, port));
    const surface_header *rest = array_data(call, binding, MANE_WHOLE, "surface_header");
    if (!check_bound_count(call, port, "points", mesh.point_count, (size_t)rest->point_count)) {
        return false;
    }
    size_t joint_count = array_count(call, binding, MANE_WHOLE, "surface_joint_points");
    size_t group_count =
        joint_count > 0 ? array_count(call, binding, MANE_WHOLE, "surface_gauges") : 0;
    posing job = {.P = mesh.P,
                  .handedness = rest->handedness * mesh_handedness(call, mesh.value),
                  .largest_gauge = rest->largest_gauge,
                  .groups = array_data(call, binding, MANE_WHOLE, "surface_gauges"),
                  .joint_points = array_data(call, binding, MANE_WHOLE, "surface_joint_points"),
                  .joint_offsets = array_data(call, binding, MANE_WHOLE, "surface_offsets"),
                  .joint_gauges = array_data(call, binding, MANE_WHOLE, "surface_around"),
                  .readings = mane_scratch(call, group_count * LANES, sizeof(reading)),
                  .joints = mane_scratch(call, joint_count, sizeof(affine))};
    *out = (surface_pose){job.joints, array_data(call, binding, MANE_WHOLE, "surface_joints"),
                          job.handedness};
    return job.readings && job.joints &&
           mane_parallel_for(call, group_count, GROUP_GRAIN, read_gauges, &job) &&
           mane_parallel_for(call, joint_count, JOINT_GRAIN, turn_joints, &job);
}
