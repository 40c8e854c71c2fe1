/* Far from the origin, floats are so coarse that rounding turns each small triangle at random, and
 * long hair shakes. The mean rotation of all the joints has next to none of that noise. So a joint
 * that differs from the mean by no more than rounding can explain takes the mean. */
#include "surface/gauge.h"

#include <float.h>

/* Radians of possible error: below the first nothing is done, and the second deserves a warning. */
#define HARMLESS 1e-3f
#define VISIBLE 1e-2f

/* The spacing of floats around these points, or up to twice that. */
static float float_spacing(const vec3 *P, const int32_t *points, size_t count) {
    enum { SAMPLES = 64 };
    float farthest = 0;
    for (size_t i = 0; i < count; i += 1 + count / SAMPLES) {
        farthest = max_float(farthest, vec3_length(P[points[i]]));
    }
    return farthest * FLT_EPSILON;
}

bool bind_steadiness(mane_call *call, mane_value *binding) {
    size_t count = array_count(call, binding, MANE_WHOLE, "surface_joint_points");
    const gauges *groups = array_data(call, binding, MANE_WHOLE, "surface_gauges");
    const int32_t *offsets = array_data(call, binding, MANE_WHOLE, "surface_offsets");
    const int32_t *around = array_data(call, binding, MANE_WHOLE, "surface_around");
    float *leverage = add_floats(call, binding, MANE_WHOLE, "surface_leverage", count);
    float *usual = add_floats(call, binding, MANE_WHOLE, "surface_usual_leverage", 1);
    if (!leverage || !usual) {
        return false;
    }
    double all_turns = 0;
    double all_areas = 0;
    for (size_t joint = 0; joint < count; joint++) {
        float turns = 0;
        float areas = 0;
        for (int32_t k = offsets[joint]; k < offsets[joint + 1]; k++) {
            const gauges *group = &groups[around[k] / MAX_LANES];
            int lane = around[k] % MAX_LANES;
            turns += group->area[lane] * (group->x_of_first[lane] + fabsf(group->y_of_first[lane]) +
                                          group->y_of_second[lane]);
            areas += group->area[lane];
        }
        leverage[joint] = areas > 0 ? turns / areas : 0;
        all_turns += turns;
        all_areas += areas;
    }
    *usual = all_areas > 0 ? (float)(all_turns / all_areas) : 0;
    return true;
}

/* Weighted by the inverse variance of each joint's noise. */
static affine mean_rotation(const affine *joints, const float *leverage, size_t count) {
    double sums[3][3] = {{0}};
    double total = 0;
    for (size_t joint = 0; joint < count; joint++) {
        double weight = leverage[joint] > 0 ? 1 / ((double)leverage[joint] * leverage[joint]) : 0;
        for (int row = 0; row < 3; row++) {
            sums[0][row] += weight * joints[joint].x[row];
            sums[1][row] += weight * joints[joint].y[row];
            sums[2][row] += weight * joints[joint].z[row];
        }
        total += weight;
    }
    quad columns[3];
    for (int i = 0; i < 3; i++) {
        columns[i] = (quad){(float)(sums[i][0] / total), (float)(sums[i][1] / total),
                            (float)(sums[i][2] / total), 1};
    }
    return (affine){.x = columns[0], .y = columns[1], .z = columns[2]};
}

/* Returns the share of its own rotation that the joint keeps, which rises smoothly so that nothing
 * pops as the skin begins to bend. */
static float steady_joint(affine *joint, const affine *mean, float noise) {
    quad x = joint->x - mean->x;
    quad y = joint->y - mean->y;
    quad z = joint->z - mean->z;
    quad squares = x * x + y * y + z * z;
    float angle = sqrtf((squares[0] + squares[1] + squares[2]) / 2);
    float kept = noise > 0 ? clamp_float(angle / noise - 1, 0, 1) : 1;
    if (kept < 1) {
        *joint =
            (affine){mean->x + x * kept, mean->y + y * kept, mean->z + z * kept, joint->origin};
    }
    return kept;
}

void steady_joints(mane_call *call, const mane_value *binding, const posing *job, size_t count) {
    const float *leverage = array_data(call, binding, MANE_WHOLE, "surface_leverage");
    const float *usual = array_data(call, binding, MANE_WHOLE, "surface_usual_leverage");
    float spacing = float_spacing(job->P, job->joint_points, count);
    if (!(spacing * *usual > HARMLESS)) {
        return;
    }
    affine mean = mean_rotation(job->joints, leverage, count);
    size_t unsteady = 0;
    for (size_t joint = 0; joint < count; joint++) {
        unsteady += steady_joint(&job->joints[joint], &mean, spacing * leverage[joint]) > 0.5f;
    }
    if (spacing * *usual > VISIBLE && unsteady > count / 10) {
        mane_report(call, MANE_WARNING,
                    "the mesh bends so far from the origin, for the size of its faces, that "
                    "rounding shakes what rides on it; animate it near the origin, and move the "
                    "result into place with `transform`");
    }
}
