/* Paths over the skin, from a root to the tie. */
#include "gather.h"

#include "values/move.h"
#include "values/scratch.h"
#include "values/welding.h"

/* A path takes steps of this fraction of the straight way. */
#define STEP (1.0f / 14)

/* Opposite the tie every way is as short. This much of `up` there sends hair over the crown, and
 * not over the face. */
#define OVER_THE_TOP 0.7f

/* The hair's own skin is in the shot's pose, and is moved to where its matrix was at rest. */
static const mane_value *skin_at_rest(mane_call *call, const curves_view *at_rest) {
    const mane_value *skin = mane_referred(call, mane_input(call, "hair"), "mesh");
    if (mane_input(call, "scalp") || !skin) {
        return mane_input(call, "scalp");
    }
    matrix posed = mesh_matrix(call, skin);
    matrix rest = mesh_matrix(call, at_rest->mesh);
    matrix unpose;
    if (at_rest->mesh == skin || !matrix_invert(&posed, &unpose)) {
        return skin;
    }
    matrix move = matrix_mul(&rest, &unpose);
    return move_geometry(call, skin, &move);
}

static void warn_if_off(mane_call *call, const curves_view *hair, const scalp *head) {
    float reach = 0.01f * vec3_distance(head->mesh.box.low, head->mesh.box.high);
    size_t stride = hair->curve_count / 64 + 1;
    size_t off = 0;
    bvh_hit hit = {0};
    for (size_t strand = 0; strand < hair->curve_count; strand += stride) {
        off += !bvh_closest(&head->mesh.tree, hair->roots[strand], reach, &hit);
    }
    if (4 * off * stride > hair->curve_count) {
        mane_report(call, MANE_WARNING,
                    "many roots lie off the surface that the hair is drawn over; wire the head in "
                    "its rest pose to `scalp`");
    }
}

static bool find_normals(mane_call *call, const mane_value *skin, scalp *head) {
    mesh_view mesh = view_mesh(call, skin);
    const int32_t *welded = weld_points(call, &mesh);
    vec3 *normals = scratch_zeroed(call, mesh.point_count, sizeof *normals);
    if (!welded || !normals) {
        return false;
    }
    for (size_t t = 0; t < head->mesh.triangle_count; t++) {
        const int32_t *at = head->mesh.triangles[t].at;
        vec3 area = vec3_cross(vec3_sub(mesh.P[at[1]], mesh.P[at[0]]),
                               vec3_sub(mesh.P[at[2]], mesh.P[at[0]]));
        for (int k = 0; k < 3; k++) {
            normals[welded[at[k]]] = vec3_add(normals[welded[at[k]]], area);
        }
    }
    for (size_t p = 0; p < mesh.point_count; p++) {
        normals[p] = vec3_normalize_or(normals[welded[p]], (vec3){0, 0, 0});
    }
    head->normals = normals;
    return true;
}

static vec3 normal_at(const scalp *head, const bvh_hit *hit, vec3 fallback) {
    vec3 sum = {0, 0, 0};
    for (int k = 0; k < 3; k++) {
        sum = vec3_add_scaled(sum, head->normals[head->mesh.triangles[hit->triangle].at[k]],
                              hit->weights[k]);
    }
    return vec3_normalize_or(sum, fallback);
}

bool find_scalp(mane_call *call, const curves_view *at_rest, vec3 tie, scalp *out) {
    *out = (scalp){.up = scene_up(call->scene), .base = tie};
    const mane_value *skin = skin_at_rest(call, at_rest);
    const mane_value *bound = skin ? bind_obstacle(call, skin) : NULL;
    if (mane_stopped(call) || (bound && !(pose_obstacle(call, bound, skin, "scalp", &out->mesh) &&
                                          find_normals(call, skin, out)))) {
        return false;
    }
    vec3 normal = vec3_normalize_or(param_vec3(call, "direction"), out->up);
    bvh_hit hit = {0};
    if (out->mesh.triangle_count > 0 && bvh_closest(&out->mesh.tree, tie, INFINITY, &hit)) {
        out->base = hit.point;
        normal = normal_at(out, &hit, normal);
        warn_if_off(call, at_rest, out);
    }
    out->axes = quat_from_normal(normal, vec3_cross(out->up, normal));
    return true;
}

vec3 clear_of_scalp(const scalp *head, vec3 point, float height) {
    bvh_hit hit = {0};
    surface_gap gap;
    bool low = head->mesh.triangle_count > 0 &&
               measure_gap(&head->mesh, point, INFINITY, &hit, &gap) && gap.distance < height;
    return low ? vec3_add_scaled(gap.nearest, gap.outward, height) : point;
}

static void append(scalp_path *path, vec3 point) {
    size_t last = path->count - 1;
    path->along[path->count] = path->along[last] + vec3_distance(path->P[last], point);
    path->P[path->count++] = point;
}

static vec3 heading_to(const scalp *head, vec3 way, vec3 normal) {
    float opposite = max_float(-vec3_dot(way, normal), 0);
    vec3 axis = quat_rotate(head->axes, (vec3){0, 0, 1});
    opposite *= max_float(-vec3_dot(axis, normal), 0);
    vec3 wish = vec3_add_scaled(way, head->up, OVER_THE_TOP * opposite * opposite);
    return vec3_normalize_or(vec3_add_scaled(wish, normal, -vec3_dot(wish, normal)),
                             vec3_perpendicular(normal));
}

void walk_scalp(const scalp *head, vec3 root, vec3 normal, float height, scalp_path *out) {
    float step = STEP * vec3_distance(root, head->base);
    out->P[0] = root;
    out->along[0] = 0;
    out->count = 1;
    bvh_hit foot = {.point = root};
    while (head->mesh.triangle_count > 0 && out->count <= MOST_STEPS) {
        float left = vec3_distance(foot.point, head->base);
        vec3 way = vec3_normalize_or(vec3_sub(head->base, foot.point), normal);
        vec3 next = vec3_add_scaled(foot.point, heading_to(head, way, normal), step);
        if (!(left > 1.5f * step) || !bvh_closest(&head->mesh.tree, next, INFINITY, &foot)) {
            break;
        }
        float gone = step * (float)out->count;
        normal = normal_at(head, &foot, normal);
        vec3 rise = vec3_scale(normal, height * gone / (gone + 2 * height));
        out->rise[out->count] = rise;
        append(out, vec3_add(foot.point, rise));
    }
    append(out, vec3_add(head->base, quat_rotate(head->axes, (vec3){0, 0, height})));
}

void lower_path(scalp_path *path, float share) {
    for (size_t k = 1; k + 1 < path->count; k++) {
        path->P[k] = vec3_add_scaled(path->P[k], path->rise[k], -share);
    }
}

void steer_path(scalp_path *path, vec3 end, float reach) {
    size_t count = path->count;
    float length = path->along[count - 1];
    vec3 shift = vec3_sub(end, path->P[count - 1]);
    reach = min_float(reach + 2 * vec3_length(shift), length);
    path->count = 1;
    for (size_t k = 1; k + 1 < count; k++) {
        float near = max_float(1 - (length - path->along[k]) / reach, 0);
        append(path, vec3_add_scaled(path->P[k], shift, near * near));
    }
    append(path, end);
}
