/* What surface_bind.c leaves in a binding for surface_pose.c. */
#ifndef MANE_COMMON_SURFACE_GAUGE_H
#define MANE_COMMON_SURFACE_GAUGE_H

#include "common/surface.h"

/* Four triangles at rest, each with a frame whose x axis is a multiple of its first edge and whose
 * y axis is a sum of both. */
typedef struct gauges {
    triangle points[LANES];
    vfloat x_of_first, y_of_first, y_of_second;
    vfloat area; /* doubled; 0 for a sliver or an unused lane */
    vvec3 x, y;
} gauges;

typedef struct surface_header {
    int32_t point_count;
    int32_t largest_gauge; /* stands in at a joint that has no other */
    float handedness;
} surface_header;

static inline float mesh_handedness(const mane_call *call, const mane_value *mesh) {
    matrix own_space = mesh_matrix(call, mesh);
    return matrix_determinant(&own_space) < 0 ? -1.0f : 1.0f;
}

#endif
