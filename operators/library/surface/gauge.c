/* Each triangle's rotation since rest: see surface/pose.c. */
#include "surface/gauge.h"

/* Below this fraction of its rest area, a triangle's rotation is only rounding error. */
#define COLLAPSED 1e-6f

LANE_INLINE vvec3 gauge_corner(const triangle *points, const vec3 *P, int corner) {
    quad corners[LANES];
    EACH_LANE
    for (size_t lane = 0; lane < LANES; lane++) {
        const int32_t *at = points[lane].at;
        corners[lane] = quad_load(&P[at[corner]]);
    }
    return vquat_vector(quads_to_lanes(corners));
}

/* One column of the rotation to the axes `now`, given that row of the rest axes. */
LANE_INLINE void weighted_column(const vvec3 now[3], vvec3 rest_row, vfloat weight,
                                 quad columns[LANES]) {
    vvec3 column = vvec3_add_scaled(vvec3_scale(now[0], rest_row.x), now[1], rest_row.y);
    column = vvec3_add_scaled(column, now[2], rest_row.z);
    column = vvec3_where(weight > 0, vvec3_scale(column, weight));
    lanes_to_quads((vquat){column.x, column.y, column.z, weight}, columns);
}

LANE_INLINE vvec3 load_axis(const float axis[3][MAX_LANES], size_t at) {
    return (vvec3){vfloat_load(axis[0] + at), vfloat_load(axis[1] + at), vfloat_load(axis[2] + at)};
}

/* The gauges of a group from `at` on. */
LANE_INLINE void read_lanes(const posing *job, const gauges *rest, size_t at, reading *out) {
    vvec3 origin = gauge_corner(rest->points + at, job->P, 0);
    vvec3 first = vvec3_sub(gauge_corner(rest->points + at, job->P, 1), origin);
    vvec3 second = vvec3_sub(gauge_corner(rest->points + at, job->P, 2), origin);
    vfloat rest_area = vfloat_load(rest->area + at);
    vvec3 across = vvec3_cross(first, second);
    vfloat area = vvec3_length(across);
    vvec3 z = vvec3_scale(across, 1 / area);
    vvec3 y = vvec3_add_scaled(vvec3_scale(first, vfloat_load(rest->y_of_first + at)), second,
                               vfloat_load(rest->y_of_second + at));
    /* The 2D polar decomposition: normalise the sum of the deformed x axis and the deformed y axis
     * rotated by -90 degrees. */
    vvec3 x = vvec3_add_scaled(vvec3_cross(y, z), first, vfloat_load(rest->x_of_first + at));
    x = vvec3_scale(x, 1 / vvec3_length(x));
    vint usable = (area > rest_area * COLLAPSED) & (vvec3_dot(x, x) > 0.5f);
    vfloat weight = vfloat_where(usable, vfloat_min(area, rest_area));

    vvec3 now[3] = {x, vvec3_cross(z, x), vvec3_scale(z, vfloat_all(job->handedness))};
    vvec3 rest_x = load_axis(rest->x, at);
    vvec3 rest_y = load_axis(rest->y, at);
    vvec3 rest_z = vvec3_cross(rest_x, rest_y);
    quad columns[3][LANES];
    weighted_column(now, (vvec3){rest_x.x, rest_y.x, rest_z.x}, weight, columns[0]);
    weighted_column(now, (vvec3){rest_x.y, rest_y.y, rest_z.y}, weight, columns[1]);
    weighted_column(now, (vvec3){rest_x.z, rest_y.z, rest_z.z}, weight, columns[2]);
    EACH_LANE
    for (size_t lane = 0; lane < LANES; lane++) {
        out[lane] = (reading){columns[0][lane], columns[1][lane], columns[2][lane]};
    }
}

void KERNEL(read_gauges)(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const posing *job = user;
    for (size_t group = begin; group < end; group++) {
        for (size_t at = 0; at < MAX_LANES; at += LANES) {
            read_lanes(job, &job->groups[group], at, job->readings + group * MAX_LANES + at);
        }
    }
}
