/* Rotations between the keys of an animation. */
#ifndef MANE_FORMATS_ROTATION_H
#define MANE_FORMATS_ROTATION_H

#include "math/matrix.h"

/* Slerp, along the shorter arc. */
quat quat_slerp(quat a, quat b, double t);

/* Scales, rotates, then translates. The quaternion need not be of unit length. */
matrix matrix_from_parts(vec3 translation, quat rotation, vec3 scale);

#endif
