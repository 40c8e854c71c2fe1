/* The point of a triangle that is nearest to the origin, one triangle a lane. */
#ifndef MANE_SPATIAL_NEAREST_ON_TRIANGLE_H
#define MANE_SPATIAL_NEAREST_ON_TRIANGLE_H

#include "simd/lanes.h"

/* The point a * (1 - u - v) + b * u + c * v. */
typedef struct triangle_point {
    vfloat distance_squared;
    vfloat u, v;
} triangle_point;

/* How far along the edge the nearest point lies; 0 for an edge of no length. */
LANE_INLINE vfloat nearest_share(vvec3 start, vvec3 edge) {
    return vfloat_clamp(-vvec3_dot(start, edge) / vvec3_dot(edge, edge), 0, 1);
}

/* Exact at both ends, so triangles that share a corner tie there. */
LANE_INLINE vfloat squared_between(vvec3 a, vvec3 b, vfloat t) {
    vvec3 point = vvec3_add_scaled(vvec3_scale(a, 1 - t), b, t);
    return vvec3_dot(point, point);
}

LANE_INLINE triangle_point nearer_point(triangle_point a, triangle_point b, vint b_counts) {
    vint take = b_counts & (b.distance_squared < a.distance_squared);
    return (triangle_point){vfloat_select(take, b.distance_squared, a.distance_squared),
                            vfloat_select(take, b.u, a.u), vfloat_select(take, b.v, a.v)};
}

/* Takes the nearest of four candidates: one on each edge and one in the interior. Each is evaluated
 * as an actual point of the triangle, so slivers and degenerate triangles need no epsilon. */
LANE_INLINE triangle_point nearest_on_triangle(vvec3 a, vvec3 b, vvec3 c) {
    const vfloat zero = {0};
    const vint always = vint_all(-1);
    vvec3 ab = vvec3_sub(b, a);
    vvec3 ac = vvec3_sub(c, a);
    vfloat on_ab = nearest_share(a, ab);
    vfloat on_ac = nearest_share(a, ac);
    vfloat on_bc = nearest_share(b, vvec3_sub(c, b));
    triangle_point best = {squared_between(a, b, on_ab), on_ab, zero};
    best = nearer_point(best, (triangle_point){squared_between(a, c, on_ac), zero, on_ac}, always);
    best = nearer_point(best, (triangle_point){squared_between(b, c, on_bc), 1 - on_bc, on_bc},
                        always);

    vvec3 normal = vvec3_cross(ab, ac);
    vvec3 turned = vvec3_scale(vvec3_cross(a, normal), 1 / vvec3_dot(normal, normal));
    vfloat u = vvec3_dot(ac, turned);
    vfloat v = -vvec3_dot(ab, turned);
    vvec3 inner = vvec3_add_scaled(vvec3_add_scaled(a, ab, u), ac, v);
    return nearer_point(best, (triangle_point){vvec3_dot(inner, inner), u, v},
                        (u > 0) & (v > 0) & (u + v < 1));
}

#endif
