#include "collider.h"

#include "math/portable_math.h"

#include <string.h>

#define MAX_FAN 64

shape_points points_of_shape(const mane_call *call, const mane_value *shape,
                             const mesh_view *mesh) {
    const mane_array *source = mane_get(call, shape, MANE_WHOLE, "source_points");
    return source ? (shape_points){source->data, source->count}
                  : (shape_points){NULL, mesh->point_count};
}

static const vec3 *points_in(mane_call *call, shape_points used, const mesh_view *mesh,
                             solver_space space) {
    vec3 *points = mane_scratch(call, used.count, sizeof *points);
    for (size_t i = 0; points && i < used.count; i++) {
        points[i] = to_solver_space(space, shape_point(used, mesh, i));
    }
    return points;
}

static void measure_motion(collider *mesh, size_t point_count) {
    vec3 low = point_count ? vec3_sub(mesh->to[0], mesh->from[0]) : (vec3){0};
    vec3 high = low;
    for (size_t i = 0; i < point_count; i++) {
        vec3 motion = vec3_sub(mesh->to[i], mesh->from[i]);
        low = vec3_min(low, motion);
        high = vec3_max(high, motion);
    }
    mesh->mean_motion = vec3_lerp(low, high, 0.5f);
    float squared = 0;
    for (size_t i = 0; i < point_count; i++) {
        vec3 motion = vec3_sub(mesh->to[i], mesh->from[i]);
        squared = max_float(squared, vec3_distance_squared(motion, mesh->mean_motion));
    }
    mesh->spread = sqrtf(squared);
    mesh->moves = vec3_dot(low, low) + vec3_dot(high, high) > 0;
}

/* A collapsed triangle, as at a sphere's pole, is a part of its own, but no surface. */
static bool has_several_parts(const collider *mesh) {
    int32_t first = -1;
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        const int32_t *at = mesh->triangles[t].at;
        vec3 area = vec3_cross(vec3_sub(mesh->to[at[1]], mesh->to[at[0]]),
                               vec3_sub(mesh->to[at[2]], mesh->to[at[0]]));
        if (mesh->parts[t] != first && vec3_dot(area, area) > 0) {
            if (first >= 0) {
                return true;
            }
            first = mesh->parts[t];
        }
    }
    return false;
}

bool pose_collider(mane_call *call, const mane_value *shape, const mesh_view *from,
                   const mesh_view *to, solver_space space, collider *out) {
    shape_points used = points_of_shape(call, shape, to);
    *out = (collider){.triangles = array_data(call, shape, MANE_WHOLE, "triangles"),
                      .triangle_count = array_count(call, shape, MANE_WHOLE, "triangles"),
                      .opposite = array_data(call, shape, MANE_WHOLE, "opposite"),
                      .solid = array_data(call, shape, MANE_WHOLE, "solid"),
                      .parts = array_data(call, shape, MANE_WHOLE, "parts"),
                      .source_triangles = array_data(call, shape, MANE_WHOLE, "source_triangles"),
                      .from = points_in(call, used, from, space),
                      .to = points_in(call, used, to, space)};
    bvh tree = bvh_view(call, shape);
    if (!out->from || !out->to ||
        !bvh_refit(call, &tree, out->triangles, out->to, NULL, &out->tree_to)) {
        return false;
    }
    measure_motion(out, used.count);
    out->box_from = bounds_of_points(out->from, used.count);
    out->box_to = bounds_of_points(out->to, used.count);
    out->volumes =
        measure_solids(call, out->triangles, out->triangle_count, out->to, out->parts, out->solid);
    if (!out->volumes) {
        return false;
    }
    out->has_several_parts = has_several_parts(out);
    out->tree_from = out->tree_to;
    return !out->moves || bvh_refit(call, &tree, out->triangles, out->from, NULL, &out->tree_from);
}

static vec3 face_normal(const collider *mesh, int32_t edge, float time) {
    vec3 a = edge_corner(mesh, edge, time);
    vec3 b = edge_corner(mesh, next_edge(edge), time);
    vec3 c = edge_corner(mesh, next_edge(next_edge(edge)), time);
    return vec3_normalize_or(vec3_cross(vec3_sub(b, a), vec3_sub(c, a)), (vec3){0});
}

/* The normals around the start of an edge, weighted by angle: the one choice whose sign tells
 * inside from outside at any corner. Zero on a rim. */
static vec3 corner_normal(const collider *mesh, int32_t first, float time) {
    vec3 sum = {0};
    int32_t edge = first;
    for (int count = 0; count < MAX_FAN && (count == 0 || edge != first); count++) {
        if (mesh->opposite[edge] == NO_EDGE) {
            return (vec3){0};
        }
        vec3 corner = edge_corner(mesh, edge, time);
        vec3 a = vec3_sub(edge_corner(mesh, next_edge(edge), time), corner);
        vec3 b = vec3_sub(edge_corner(mesh, next_edge(next_edge(edge)), time), corner);
        vec3 across = vec3_cross(a, b);
        float angle = (float)portable_atan2(vec3_length(across), vec3_dot(a, b));
        sum = vec3_add_scaled(sum, vec3_normalize_or(across, (vec3){0}), angle);
        edge = next_edge(mesh->opposite[edge]);
    }
    return sum;
}

float side_at_border(const collider *mesh, const bvh_hit *hit, float time, vec3 normal, vec3 away) {
    const float *weight = hit->weights;
    int32_t first = 3 * hit->triangle;
    int least =
        weight[0] < weight[1] ? (weight[0] < weight[2] ? 0 : 2) : (weight[1] < weight[2] ? 1 : 2);
    int32_t edge = next_edge(first + least);
    if (mesh->opposite[edge] == NO_EDGE) {
        return 0;
    }
    /* Only the walls of a narrow crack could contradict a face that agrees this well. */
    float outward = outward_sign(mesh, hit->triangle);
    if (vec3_dot(away, normal) * outward > 0.9f && mesh->solid[hit->triangle]) {
        return outward;
    }
    if (weight[edge - first] < ON_EDGE || weight[next_edge(edge) - first] < ON_EDGE) {
        int32_t corner = weight[edge - first] < ON_EDGE ? next_edge(edge) : edge;
        return vec3_dot(away, corner_normal(mesh, corner, time));
    }
    return vec3_dot(away, vec3_add(normal, face_normal(mesh, mesh->opposite[edge], time)));
}

float open_radius(const collider *mesh, float time, bvh_half_ball wanted) {
    wanted.centre = searched_place(mesh, wanted.centre, time);
    return bvh_open_radius(searched_tree_from(mesh), &mesh->tree_to, time, &wanted);
}
