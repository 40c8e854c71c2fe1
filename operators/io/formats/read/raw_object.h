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

/* Sets of one name and kind are joined. */
typedef struct raw_face_set {
    const char *name;
    mane_array faces; /* their indices */
    bool is_material, has_color;
    float color[3];
    const void *image; /* a file's bytes, or NULL */
    size_t image_size;
} raw_face_set;

typedef enum raw_basis {
    RAW_LINEAR,
    RAW_BEZIER,
    RAW_BSPLINE,
    RAW_CATMULL_ROM,
    RAW_HERMITE, /* a point, then its tangent */
    RAW_POWER,
    RAW_NURBS
} raw_basis;

/* What an open B-spline or Catmull-Rom strand has beyond its first and last span. */
typedef enum raw_ends {
    RAW_MIRRORED_ENDS, /* an implied point each, so that it ends on its control points */
    RAW_REPEATED_ENDS, /* its end points once more, to the same effect */
    RAW_PHANTOM_ENDS   /* its own first and last points, which it does not reach */
} raw_ends;

typedef enum visibility {
    SHOWN,
    SOMETIMES_SHOWN, /* for surveys */
    HIDDEN,
    STAND_IN /* a proxy or a rigging guide */
} visibility;

/* In frames: the time over which the motion of a transform is measured. */
#define RAW_MOMENT 0.0625

/* The matrices lead from the joint's space to that of the object's points, by column. */
typedef struct raw_joint {
    const char *name;
    const char *parent; /* or NULL */
    double now[16], bind[16];
} raw_joint;

/* An array that the file lacks has no `data`. */
typedef struct raw_object {
    const char *path;
    double world[16];            /* by column */
    double nearby_worlds[2][16]; /* a RAW_MOMENT earlier and later, if it has velocities */
    mane_array points;           /* f32x3 */
    mane_array counts;           /* i32: the corners of each face, or the points of each strand */

    mane_array indices; /* i32 */
    bool clockwise;

    raw_basis basis;
    raw_ends ends;
    bool periodic;
    /* Of NURBS, in any type of number. Without orders they are cubic, and without knots clamped. */
    mane_array orders, knots, weights;

    const raw_attribute *attributes;
    size_t attribute_count;
    const raw_face_set *face_sets;
    size_t face_set_count;
    const raw_joint *joints;
    size_t joint_count;
} raw_object;

#endif
