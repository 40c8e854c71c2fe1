/* 3x3 matrices in lanes. */
#ifndef MOOV_ROD_SYMMETRIC_H
#define MOOV_ROD_SYMMETRIC_H

#include "simd/lanes.h"

/* By rows. */
typedef struct vmat3 {
    vvec3 x, y, z;
} vmat3;

typedef struct vsym3 {
    vfloat xx, yy, zz, xy, xz, yz;
} vsym3;

/* A symmetric matrix as L D Lᵀ: the entries below L's unit diagonal, and the inverse of D. */
typedef struct vfactors {
    vfloat yx, zx, zy;
    vvec3 inverse_pivots;
} vfactors;

LANE_INLINE vmat3 vmat3_transpose(vmat3 m) {
    return (vmat3){{m.x.x, m.y.x, m.z.x}, {m.x.y, m.y.y, m.z.y}, {m.x.z, m.y.z, m.z.z}};
}

LANE_INLINE vmat3 vmat3_add(vmat3 a, vmat3 b) {
    return (vmat3){vvec3_add(a.x, b.x), vvec3_add(a.y, b.y), vvec3_add(a.z, b.z)};
}

LANE_INLINE vmat3 vmat3_scale(vmat3 m, vfloat s) {
    return (vmat3){vvec3_scale(m.x, s), vvec3_scale(m.y, s), vvec3_scale(m.z, s)};
}

LANE_INLINE vvec3 vmat3_apply(vmat3 m, vvec3 v) {
    return (vvec3){vvec3_dot(m.x, v), vvec3_dot(m.y, v), vvec3_dot(m.z, v)};
}

LANE_INLINE vvec3 vmat3_apply_transposed(vmat3 m, vvec3 v) {
    return vmat3_apply(vmat3_transpose(m), v);
}

/* a bᵀ */
LANE_INLINE vmat3 vmat3_outer(vvec3 a, vvec3 b) {
    return (vmat3){vvec3_scale(b, a.x), vvec3_scale(b, a.y), vvec3_scale(b, a.z)};
}

/* m - a bᵀ */
LANE_INLINE vmat3 vmat3_sub_outer(vmat3 m, vvec3 a, vvec3 b) {
    return (vmat3){vvec3_sub_scaled(m.x, b, a.x), vvec3_sub_scaled(m.y, b, a.y),
                   vvec3_sub_scaled(m.z, b, a.z)};
}

/* v crossed with each row. */
LANE_INLINE vmat3 vmat3_cross_rows(vvec3 v, vmat3 m) {
    return (vmat3){vvec3_cross(v, m.x), vvec3_cross(v, m.y), vvec3_cross(v, m.z)};
}

LANE_INLINE vmat3 vsym3_full(vsym3 m) {
    return (vmat3){{m.xx, m.xy, m.xz}, {m.xy, m.yy, m.yz}, {m.xz, m.yz, m.zz}};
}

/* Of a matrix known to be symmetric. The compiler drops the work for the entries left out. */
LANE_INLINE vsym3 vsym3_of(vmat3 m) {
    return (vsym3){m.x.x, m.y.y, m.z.z, m.x.y, m.x.z, m.y.z};
}

LANE_INLINE vsym3 vsym3_add(vsym3 a, vsym3 b) {
    return vsym3_of(vmat3_add(vsym3_full(a), vsym3_full(b)));
}

LANE_INLINE vsym3 vsym3_scale(vsym3 m, vfloat s) {
    return vsym3_of(vmat3_scale(vsym3_full(m), s));
}

LANE_INLINE vmat3 vmat3_select(vint mask, vmat3 yes, vmat3 no) {
    return (vmat3){vvec3_select(mask, yes.x, no.x), vvec3_select(mask, yes.y, no.y),
                   vvec3_select(mask, yes.z, no.z)};
}

LANE_INLINE vsym3 vsym3_select(vint mask, vsym3 yes, vsym3 no) {
    return vsym3_of(vmat3_select(mask, vsym3_full(yes), vsym3_full(no)));
}

LANE_INLINE vsym3 vsym3_add_diagonal(vsym3 m, vfloat s) {
    return (vsym3){m.xx + s, m.yy + s, m.zz + s, m.xy, m.xz, m.yz};
}

LANE_INLINE vsym3 vsym3_sub_outer(vsym3 m, vvec3 a, vvec3 b) {
    return vsym3_of(vmat3_sub_outer(vsym3_full(m), a, b));
}

LANE_INLINE vvec3 vsym3_apply(vsym3 m, vvec3 v) {
    return vmat3_apply(vsym3_full(m), v);
}

/* The matrix is at least `least` times the identity, so a smaller pivot is rounding. */
LANE_INLINE vfactors vsym3_factor(vsym3 m, vfloat least) {
    vfactors f;
    f.inverse_pivots.x = 1 / vfloat_max(m.xx, least);
    f.yx = m.xy * f.inverse_pivots.x;
    f.zx = m.xz * f.inverse_pivots.x;
    vfloat yz = m.yz - f.yx * m.xz;
    f.inverse_pivots.y = 1 / vfloat_max(m.yy - f.yx * m.xy, least);
    f.zy = yz * f.inverse_pivots.y;
    f.inverse_pivots.z = 1 / vfloat_max(m.zz - f.zx * m.xz - f.zy * yz, least);
    return f;
}

LANE_INLINE vvec3 vfactors_solve(vfactors f, vvec3 v) {
    vfloat y = v.y - f.yx * v.x;
    vfloat z = (v.z - f.zx * v.x - f.zy * y) * f.inverse_pivots.z;
    y = y * f.inverse_pivots.y - f.zy * z;
    return (vvec3){v.x * f.inverse_pivots.x - f.zx * z - f.yx * y, y, z};
}

/* m times the inverse of the factored matrix. */
LANE_INLINE vmat3 vfactors_solve_rows(vfactors f, vmat3 m) {
    return (vmat3){vfactors_solve(f, m.x), vfactors_solve(f, m.y), vfactors_solve(f, m.z)};
}

#endif
