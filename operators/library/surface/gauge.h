/* What surface/bind.c leaves in a binding for surface/pose.c and its kernel. */
#ifndef MANE_SURFACE_GAUGE_H
#define MANE_SURFACE_GAUGE_H

#include "surface/surface.h"

/* Triangles at rest, each with an orthonormal frame: x = x_of_first * the first edge, and y =
 * y_of_first * the first edge + y_of_second * the second. */
typedef struct gauges {
    triangle points[MAX_LANES];
    float x_of_first[MAX_LANES], y_of_first[MAX_LANES], y_of_second[MAX_LANES];
    float area[MAX_LANES]; /* doubled; 0 for a sliver or an unused place */
    float x[3][MAX_LANES], y[3][MAX_LANES];
} gauges;

typedef struct surface_header {
    int32_t point_count;
    int32_t largest_gauge; /* the fallback for a joint without a usable gauge */
    float handedness;
} surface_header;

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

/* Fills in the readings of a range of groups. */
DECLARE_KERNEL(mane_range_fn, read_gauges);

/* Keeps each joint's leverage: the angle by which it turns when its points move by one unit. */
bool bind_steadiness(mane_call *call, mane_value *binding);

/* Takes the noise of rounding out of the posed joints. */
void steady_joints(mane_call *call, const mane_value *binding, const posing *job, size_t count);

static inline float mesh_handedness(const mane_call *call, const mane_value *mesh) {
    return is_mirrored(call, mesh) ? -1.0f : 1.0f;
}

#endif
