/* The rest frames and UVs of anchors. Nothing here refers to the scene's axes, so a mesh that is
 * moved rigidly gets the same frames, moved. */
#include "math/bounds.h"
#include "math/portable_math.h"
#include "surface/seams.h"

#include <string.h>

/* Normals whose sum cancels to below this fraction, as on a two-sided sheet, give no direction. */
#define CANCELLED 1e-3f

typedef struct normal_sum {
    vec3 normal;
    float angle;
} normal_sum;

typedef struct sampling {
    const mesh_view *mesh;
    const triangulation *triangles;
    const normal_sum *normals;
    tangent_field tangents;
    const anchor *anchors;
    quat *frames;
    vec2 *uvs;
} sampling;

float extent_of(const vec3 *P, size_t count) {
    bounds box = bounds_of_points(P, count);
    return count ? vec3_distance(box.low, box.high) : 0;
}

static void warn_of_other_units(mane_call *call, const mesh_view *rest, const mesh_view *mesh) {
    const float most = 2.2f; /* more than a pose makes, and less than inches to centimetres */
    float at_rest = extent_of(rest->P, rest->point_count);
    float posed = extent_of(mesh->P, mesh->point_count);
    if (at_rest > most * posed || posed > most * at_rest) {
        mane_report(call, MANE_WARNING,
                    "rest_mesh measures %.3g %s across but mesh %.3g, and the groom does not scale "
                    "from one to the other; check the units of both",
                    at_rest, call->scene->units, posed);
    }
}

bool view_rest_mesh(mane_call *call, mesh_view *rest) {
    mesh_view mesh = view_mesh(call, mane_input(call, "mesh"));
    const mane_value *wired = mane_input(call, "rest_mesh");
    *rest = wired ? view_mesh(call, wired) : mesh;
    if (wired && rest->point_count == mesh.point_count) {
        warn_of_other_units(call, rest, &mesh);
    }
    return rest->point_count == mesh.point_count ||
           mane_fail(
               call,
               "rest_mesh has %zu points but mesh has %zu; they must be two poses of one mesh",
               rest->point_count, mesh.point_count);
}

vec3 *bind_rest_pose(mane_call *call, mane_value *binding, const char *domain, size_t count) {
    const mane_value *rest = mane_input(call, "rest_mesh");
    matrix own_space = mesh_matrix(call, rest);
    return rest && set_rest_matrix(call, binding, &own_space)
               ? add_vec3s(call, binding, domain, REST_ROOT, count)
               : NULL;
}

bool add_rest_pose(mane_call *call, const mane_value *binding, mane_value *out,
                   const char *domain) {
    const mane_array *roots = mane_get(call, binding, domain, REST_ROOT);
    return mane_share(call, out, domain, REST_ROOT, roots) &&
           mane_share(call, out, domain, REST_ROOT_FRAME,
                      roots ? mane_get(call, binding, domain, "root_frame") : NULL) &&
           mane_share(call, out, MANE_WHOLE, REST_MATRIX,
                      mane_get(call, binding, MANE_WHOLE, REST_MATRIX));
}

/* Weighting by angle makes a normal independent of how the faces around it were split. */
static void add_triangle_normal(const vec3 *P, const int32_t *point, normal_sum *sums) {
    vec3 edges[3];
    float size = 0;
    for (int i = 0; i < 3; i++) {
        edges[i] = vec3_sub(P[point[(i + 1) % 3]], P[point[i]]);
        size = max_float(size, vec3_dot(edges[i], edges[i]));
    }
    vec3 across = vec3_cross(edges[0], edges[1]);
    float area = vec3_length(across);
    for (int i = 0; area > SLIVER * size && i < 3; i++) {
        float angle = (float)portable_atan2(area, -vec3_dot(edges[i], edges[(i + 2) % 3]));
        sums[point[i]].normal = vec3_add_scaled(sums[point[i]].normal, across, angle / area);
        sums[point[i]].angle += angle;
    }
}

static normal_sum *point_normals(mane_call *call, const mesh_view *mesh,
                                 const triangulation *triangles) {
    normal_sum *sums = mane_scratch(call, mesh->point_count, sizeof *sums);
    if (!sums) {
        return NULL;
    }
    memset(sums, 0, mesh->point_count * sizeof *sums);
    for (size_t t = 0; t < triangles->count; t++) {
        add_triangle_normal(mesh->P, triangles->points[t].at, sums);
    }
    for (size_t p = 0; p < mesh->point_count; p++) {
        float length = vec3_length(sums[p].normal);
        sums[p].normal =
            vec3_scale(sums[p].normal, length > CANCELLED * sums[p].angle ? 1 / length : 0);
    }
    return sums;
}

static vec3 smooth_normal(const sampling *job, anchor at, vec3 flat) {
    const int32_t *point = job->triangles->points[at.triangle].at;
    vec3 normal = vec3_scale(job->normals[point[0]].normal, 1 - at.u - at.v);
    normal = vec3_add_scaled(normal, job->normals[point[1]].normal, at.u);
    normal = vec3_add_scaled(normal, job->normals[point[2]].normal, at.v);
    float length = vec3_length(normal);
    return length > CANCELLED ? vec3_scale(normal, 1 / length)
                              : vec3_normalize_or(flat, (vec3){0, 0, 1});
}

static void sample_range(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const sampling *job = user;
    const mesh_view *mesh = job->mesh;
    for (size_t i = begin; i < end; i++) {
        anchor at = job->anchors[i];
        const int32_t *point = job->triangles->points[at.triangle].at;
        vec3 edge_u = vec3_sub(mesh->P[point[1]], mesh->P[point[0]]);
        vec3 edge_v = vec3_sub(mesh->P[point[2]], mesh->P[point[0]]);
        vec3 tangent = tangent_at(&job->tangents, job->triangles, at);
        job->uvs[i] = (vec2){0, 0};
        if (mesh->uv) {
            const int32_t *corner = job->triangles->corners[at.triangle].at;
            vec2 origin = mesh->uv[corner[0]];
            vec2 a = {mesh->uv[corner[1]].x - origin.x, mesh->uv[corner[1]].y - origin.y};
            vec2 b = {mesh->uv[corner[2]].x - origin.x, mesh->uv[corner[2]].y - origin.y};
            job->uvs[i] =
                (vec2){origin.x + a.x * at.u + b.x * at.v, origin.y + a.y * at.u + b.y * at.v};
        }
        job->frames[i] =
            quat_from_normal(smooth_normal(job, at, vec3_cross(edge_u, edge_v)), tangent);
    }
}

bool sample_surface(mane_call *call, const mesh_view *mesh, const triangulation *triangles,
                    const anchor *anchors, size_t count, quat *frames, vec2 *uvs) {
    normal_sum *normals = point_normals(call, mesh, triangles);
    sampling job = {mesh, triangles, normals, {0}, anchors, frames, uvs};
    bool sampled = normals && find_tangents(call, mesh, triangles, &job.tangents) &&
                   mane_parallel_for(call, count, 4096, sample_range, &job);
    mane_scratch_free(call, normals);
    return sampled;
}
