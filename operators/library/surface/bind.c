/* Keeps the part of a mesh that anchors need: the triangles under them (patches), those triangles'
 * points (joints), and every triangle around a joint (gauges). A scalp costs no more to pose for
 * being part of a whole body. */
#include "surface/gauge.h"

#include "surface/inversion.h"
#include "values/attributes.h"
#include "values/buckets.h"

/* Twice the area, or 0 for a sliver. */
static float gauge_area(const vec3 *P, triangle points) {
    vec3 first = vec3_sub(P[points.at[1]], P[points.at[0]]);
    vec3 second = vec3_sub(P[points.at[2]], P[points.at[0]]);
    float area = vec3_length(vec3_cross(first, second));
    float size = max_float(vec3_dot(first, first), vec3_dot(second, second));
    return area > SLIVER * size && area * area > TINY_SQUARED ? area : 0;
}

static void set_gauge(gauges *group, size_t lane, const vec3 *P, triangle points) {
    vec3 first = vec3_sub(P[points.at[1]], P[points.at[0]]);
    vec3 second = vec3_sub(P[points.at[2]], P[points.at[0]]);
    float area = gauge_area(P, points);
    float length = vec3_length(first);
    vec3 x = vec3_scale(first, 1 / length);
    group->points[lane] = points;
    group->x_of_first[lane] = 1 / length;
    group->y_of_first[lane] = -vec3_dot(x, second) / area;
    group->y_of_second[lane] = length / area;
    group->area[lane] = area;
    vec3 y = vec3_normalize_or(vec3_cross(vec3_cross(first, second), x), x);
    for (int axis = 0; axis < 3; axis++) {
        group->x[axis][lane] = vec3_axis(x, axis);
        group->y[axis][lane] = vec3_axis(y, axis);
    }
}

static int32_t *unnumbered(mane_call *call, size_t count) {
    int32_t *numbers = mane_scratch(call, count, sizeof *numbers);
    if (numbers) {
        memset(numbers, 0xff, count * sizeof *numbers);
    }
    return numbers;
}

/* Numbers the triangles under anchors in the mesh's order, and the anchors after them. */
static size_t number_patches(int32_t *patch_of, size_t triangle_count, anchor *anchors,
                             size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (anchors[i].triangle >= 0) {
            patch_of[anchors[i].triangle] = 0;
        }
    }
    int32_t patch_count = 0;
    for (size_t t = 0; t < triangle_count; t++) {
        patch_of[t] = patch_of[t] < 0 ? -1 : patch_count++;
    }
    for (size_t i = 0; i < count; i++) {
        if (anchors[i].triangle >= 0) {
            anchors[i].triangle = patch_of[anchors[i].triangle];
        }
    }
    return (size_t)patch_count;
}

static bool bind_patches(mane_call *call, mane_value *binding, const triangulation *triangles,
                         const int32_t *patch_of, size_t count, int32_t *joint_of,
                         size_t *joint_count) {
    triangle *points = add_table(call, binding, "surface_points", count, sizeof *points);
    triangle *corners = add_table(call, binding, "surface_corners", count, sizeof *corners);
    triangle *joints = add_table(call, binding, "surface_joints", count, sizeof *joints);
    int32_t *faces = add_ints(call, binding, MANE_WHOLE, "surface_faces", count);
    if (!points || !corners || !joints || !faces) {
        return false;
    }
    for (size_t t = 0; t < triangles->count; t++) {
        int32_t p = patch_of[t];
        if (p < 0) {
            continue;
        }
        points[p] = triangles->points[t];
        corners[p] = triangles->corners[t];
        faces[p] = triangles->faces[t];
        for (int i = 0; i < 3; i++) {
            int32_t *joint = &joint_of[points[p].at[i]];
            *joint = *joint < 0 ? (int32_t)(*joint_count)++ : *joint;
            joints[p].at[i] = *joint;
        }
    }
    return true;
}

/* Lists the triangles around joints. `largest` is the mesh's largest, if it has any with an area.
 */
static size_t choose_gauges(const vec3 *P, const triangulation *triangles, const int32_t *joint_of,
                            triangle *chosen, const triangle **largest) {
    size_t count = 0;
    float most = 0;
    for (size_t t = 0; t < triangles->count; t++) {
        const int32_t *at = triangles->points[t].at;
        float area = gauge_area(P, triangles->points[t]);
        if (area > 0 && (joint_of[at[0]] >= 0 || joint_of[at[1]] >= 0 || joint_of[at[2]] >= 0)) {
            chosen[count++] = triangles->points[t];
        }
        *largest = area > most ? &triangles->points[t] : *largest;
        most = max_float(most, area);
    }
    return count;
}

/* The largest comes last; without one, that lane is left unused. */
static bool bind_gauges(mane_call *call, mane_value *binding, const vec3 *P, const triangle *chosen,
                        size_t count, const triangle *largest) {
    size_t group_count = count / MAX_LANES + 1;
    gauges *groups = add_table(call, binding, "surface_gauges", group_count, sizeof *groups);
    if (!groups) {
        return false;
    }
    memset(groups, 0, group_count * sizeof *groups);
    for (size_t g = 0; g < count + (largest != NULL); g++) {
        set_gauge(&groups[g / MAX_LANES], g % MAX_LANES, P, g < count ? chosen[g] : *largest);
    }
    return true;
}

static bool bind_joint_points(mane_call *call, mane_value *binding, const int32_t *joint_of,
                              size_t point_count, size_t joint_count) {
    int32_t *points = add_ints(call, binding, MANE_WHOLE, "surface_joint_points", joint_count);
    for (size_t p = 0; points && p < point_count; p++) {
        if (joint_of[p] >= 0) {
            points[joint_of[p]] = (int32_t)p;
        }
    }
    return points != NULL;
}

/* For each joint, the gauges around it. */
static bool bind_joints(mane_call *call, mane_value *binding, const triangle *chosen,
                        size_t gauge_count, const int32_t *joint_of, size_t joint_count) {
    int32_t *keys = mane_scratch(call, 3 * gauge_count, sizeof *keys);
    for (size_t slot = 0; keys && slot < 3 * gauge_count; slot++) {
        keys[slot] = joint_of[chosen[slot / 3].at[slot % 3]];
    }
    buckets around;
    if (!keys || !fill_buckets(call, keys, 3 * gauge_count, joint_count, &around)) {
        return false;
    }
    size_t listed = (size_t)around.offsets[joint_count];
    for (size_t k = 0; k < listed; k++) {
        around.items[k] /= 3;
    }
    return keep_table(call, binding, "surface_offsets", around.offsets, joint_count + 1,
                      sizeof(int32_t)) &&
           keep_table(call, binding, "surface_around", around.items, listed, sizeof(int32_t));
}

/* For check_numbering(). */
static bool bind_faces(mane_call *call, mane_value *binding, const mane_value *mesh) {
    mane_value *faces = mane_create(call, MANE_RECORD);
    return mane_share(call, faces, MANE_WHOLE, "offsets",
                      mane_get(call, mesh, MANE_WHOLE, "offsets")) &&
           mane_share(call, faces, MANE_WHOLE, "vertices",
                      mane_get(call, mesh, MANE_WHOLE, "vertices")) &&
           mane_refer(call, binding, "surface_topology", faces);
}

bool bind_surface(mane_call *call, mane_value *binding, const mesh_view *rest,
                  const triangulation *triangles, anchor *anchors, size_t count) {
    int32_t *patch_of = unnumbered(call, triangles->count);
    int32_t *joint_of = unnumbered(call, rest->point_count);
    triangle *chosen = mane_scratch(call, triangles->count, sizeof *chosen);
    if (!patch_of || !joint_of || !chosen) {
        return false;
    }
    size_t patch_count = number_patches(patch_of, triangles->count, anchors, count);
    size_t joint_count = 0;
    if (!bind_patches(call, binding, triangles, patch_of, patch_count, joint_of, &joint_count)) {
        return false;
    }
    const triangle *largest = NULL;
    size_t gauge_count = choose_gauges(rest->P, triangles, joint_of, chosen, &largest);
    surface_header header = {(int32_t)rest->point_count, (int32_t)gauge_count,
                             mesh_handedness(call, rest->value)};
    return keep_table(call, binding, "surface_header", &header, 1, sizeof header) &&
           bind_gauges(call, binding, rest->P, chosen, gauge_count, largest) &&
           bind_joint_points(call, binding, joint_of, rest->point_count, joint_count) &&
           bind_joints(call, binding, chosen, gauge_count, joint_of, joint_count) &&
           bind_steadiness(call, binding) && bind_faces(call, binding, rest->value) &&
           bind_inversion(call, binding, rest->P, triangles);
}

triangulation bound_triangles(const mane_call *call, const mane_value *binding) {
    return (triangulation){
        .count = array_count(call, binding, MANE_WHOLE, "surface_faces"),
        .points = (triangle *)array_data(call, binding, MANE_WHOLE, "surface_points"),
        .corners = (triangle *)array_data(call, binding, MANE_WHOLE, "surface_corners"),
        .faces = (int32_t *)array_data(call, binding, MANE_WHOLE, "surface_faces")};
}
