#include "motion/moving_mesh.h"

#include "values/attributes.h"

#include <string.h>

mesh_view positions_at_knots(const mane_call *call, const mane_value *const meshes[KNOT_COUNT],
                             const vec3 *P[KNOT_COUNT]) {
    const mane_value *last = meshes[LAST_KNOT];
    bool same = true;
    for (int knot = 0; knot < LAST_KNOT; knot++) {
        same = same && meshes[knot] && points_correspond(call, meshes[knot], last);
    }
    for (int knot = 0; knot < KNOT_COUNT; knot++) {
        P[knot] = array_data(call, same ? meshes[knot] : last, MANE_POINT, "P");
    }
    return view_mesh(call, last);
}

static void measure_motion(const vec3 *const P[KNOT_COUNT], size_t count, moving_mesh *out) {
    float most = 0;
    out->swept = bounds_of_points(P[0], count);
    for (int knot = 1; knot < KNOT_COUNT; knot++) {
        for (size_t i = 0; P[knot] != P[knot - 1] && i < count; i++) {
            most = max_float(most, vec3_distance_squared(P[knot][i], P[knot - 1][i]));
            out->swept = bounds_with_point(out->swept, P[knot][i]);
        }
    }
    out->speed = sqrtf(most) * LAST_KNOT;
}

bool pose_moving_mesh(mane_call *call, const mesh_view *mesh, const vec3 *const P[KNOT_COUNT],
                      bounds reach, moving_mesh *out) {
    memset(out, 0, sizeof *out);
    measure_motion(P, mesh->point_count, out);
    if (!bounds_overlap(out->swept, reach)) {
        return true;
    }
    triangulation triangles;
    bvh tree;
    if (!triangulate(call, mesh, &triangles) ||
        !bvh_build(call, triangles.points, triangles.count, P[0], &tree)) {
        return false;
    }
    for (int knot = 0; knot < KNOT_COUNT; knot++) {
        obstacle *pose = &out->poses[knot];
        *pose = (obstacle){P[knot], triangles.points, tree, out->swept, triangles.count};
        if (P[knot] != P[0] &&
            !bvh_refit(call, &tree, triangles.points, P[knot], NULL, &pose->tree)) {
            return false;
        }
    }
    return true;
}

bool closest_at(const moving_mesh *mesh, float time, vec3 point, float reach, bvh_hit *hit) {
    knot_span span = knot_span_at(time);
    const obstacle *from = &mesh->poses[span.index];
    if (span.blend == 0 || span.blend == 1 || from[0].P == from[1].P) {
        return bvh_closest(&from[span.blend == 1].tree, point, reach, hit);
    }
    return bvh_closest_between(&from[0].tree, &from[1].tree, span.blend, point, reach, hit);
}

surface_frame frame_on_triangle(const vec3 *P, triangle corners, const float weights[3]) {
    vec3 origin = P[corners.at[0]];
    vec3 u = vec3_sub(P[corners.at[1]], origin);
    vec3 v = vec3_sub(P[corners.at[2]], origin);
    return (surface_frame){
        vec3_add(origin, vec3_add_scaled(vec3_scale(u, weights[1]), v, weights[2])),
        quat_from_normal(vec3_normalize_or(vec3_cross(u, v), (vec3){0, 0, 1}), u)};
}

surface_frame carry_hit(const moving_mesh *mesh, float time, const bvh_hit *hit) {
    knot_span span = knot_span_at(time);
    const obstacle *from = &mesh->poses[span.index];
    vec3 corners[3];
    for (int i = 0; i < 3; i++) {
        int32_t point = from->triangles[hit->triangle].at[i];
        corners[i] = vec3_lerp(from[0].P[point], from[1].P[point], span.blend);
    }
    return frame_on_triangle(corners, (triangle){{0, 1, 2}}, hit->weights);
}

vec3 local_normal(const moving_mesh *mesh, float time, const bvh_hit *hit) {
    const obstacle *pose = &mesh->poses[clamp_to_int(time * LAST_KNOT + 0.5f, 0, LAST_KNOT)];
    quat frame = frame_on_triangle(pose->P, pose->triangles[hit->triangle], hit->weights).frame;
    return quat_rotate(quat_conjugate(frame), pseudonormal_at(pose, hit));
}
