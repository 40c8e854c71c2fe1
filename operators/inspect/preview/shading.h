/* How hair and surfaces look under the studio's lights. */
#ifndef MANE_PREVIEW_SHADING_H
#define MANE_PREVIEW_SHADING_H

#include "lighting.h"

/* Points on strands, one in each lane. For kernels. */
typedef struct fibers {
    vvec3 position, tangent; /* the tangent points to the tip */
    vfloat color[3];
    vfloat shine;
    vfloat tilt;  /* moves the highlights along this strand */
    vfloat glint; /* the strength of its secondary highlight, about 1 */
    float roughness;
} fibers;

/* Writes a colour for each lane. */
typedef void shade_fibers_fn(const lighting *lights, const fibers *hair, quad *colors);
DECLARE_KERNEL(shade_fibers_fn, shade_fibers);

typedef struct surface_point {
    quad position;
    quad normal; /* on the camera's side, and of any length */
    quad color;
} surface_point;

/* Both arrays are used up to a multiple of MAX_LANES. Each colour ends in -1. */
typedef void shade_points_fn(const lighting *lights, const surface_point *points, size_t count,
                             quad *colors);
DECLARE_KERNEL(shade_points_fn, shade_points);

#endif
