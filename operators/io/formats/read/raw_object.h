/* A mesh or a set of curves in the terms that Alembic and USD have in common. Plain data, so that
 * the USD module can fill it in too. */
#ifndef MANE_FORMATS_RAW_OBJECT_H
#define MANE_FORMATS_RAW_OBJECT_H

#include "mane/base.h"

typedef enum raw_scope {
    RAW_CONSTANT,
    RAW_UNIFORM, /* for each face or strand */
    RAW_VARYING, /* for each point of a mesh, or each end of a spline's spans */
    RAW_VERTEX,
    RAW_FACE_VARYING
} raw_scope;

typedef struct raw_attribute {
    const char *name;
    raw_scope scope;
    mane_array array;
} raw_attribute;

typedef enum raw_basis {
    RAW_LINEAR,
    RAW_BEZIER,
    RAW_BSPLINE,
    RAW_CATMULL_ROM,
    RAW_HERMITE, /* a point, then its tangent */
    RAW_POWER,
    RAW_NURBS
} raw_basis;

/* An array that the file lacks has no `data`. */
typedef struct raw_object {
    const char *path;
    double world[16];  /* by column */
    mane_array points; /* f32x3 */
    mane_array counts; /* i32: the corners of each face, or the points of each strand */

    mane_array indices; /* i32 */
    bool clockwise;

    raw_basis basis;
    bool periodic;
    /* Of NURBS, in any type of number. Without orders they are cubic, and without knots clamped. */
    mane_array orders, knots, weights;

    const raw_attribute *attributes;
    size_t attribute_count;
} raw_object;

#endif
