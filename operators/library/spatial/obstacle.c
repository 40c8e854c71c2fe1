/* Signed distance to a mesh. A point is inside when it lies behind the closest point of the
 * surface. At an edge or a vertex the sign comes from the angle-weighted pseudonormal (Bærentzen
 * and Aanæs 2005). Adjacent triangles are found by position, so a mesh need not be welded. A point
 * whose closest point is on a boundary edge is outside, so hair may hang past the edge of a
 * scalp. */
#include "spatial/obstacle.h"

#include "math/portable_math.h"
#include "values/attributes.h"

#define MAX_NEARBY 256

/* Above this cosine between the offset and the face normal, a point is not yet past a boundary. */
#define SQUARELY 0.98f

/* A barycentric weight below this counts as zero. */
#define ON_EDGE 1e-5f

const mane_value *bind_obstacle(mane_call *call, const mane_value *mesh) {
    mesh_view rest = view_mesh(call, mesh);
    mane_value *bound = mane_create(call, MANE_RECORD);
    int32_t point_count = (int32_t)rest.point_count;
    triangulation triangles;
    bvh tree;
    bool done =
        triangulate(call, &rest, &triangles) &&
        bvh_build(call, triangles.points, triangles.count, rest.P, &tree) &&
        bvh_store(call, bound, &tree) &&
        keep_table(call, bound, "triangles", triangles.points, triangles.count, sizeof(triangle)) &&
        keep_table(call, bound, "point_count", &point_count, 1, sizeof point_count);
    return done ? bound : NULL;
}

bool pose_obstacle(mane_call *call, const mane_value *bound, const mane_value *mesh,
                   const char *port, obstacle *out) {
    mesh_view posed = view_mesh(call, mesh);
    const int32_t *point_count = array_data(call, bound, MANE_WHOLE, "point_count");
    bvh at_rest = bvh_view(call, bound);
    *out = (obstacle){.P = posed.P,
                      .triangles = array_data(call, bound, MANE_WHOLE, "triangles"),
                      .box = bounds_of_points(posed.P, posed.point_count),
                      .triangle_count = array_count(call, bound, MANE_WHOLE, "triangles")};
    return check_bound_count(call, port, "points", posed.point_count, (size_t)*point_count) &&
           bvh_refit(call, &at_rest, out->triangles, posed.P, NULL, &out->tree);
}

static vec3 corner_of(const obstacle *mesh, int32_t face, int corner) {
    return mesh->P[mesh->triangles[face].at[corner % 3]];
}

static vec3 normal_of(const obstacle *mesh, int32_t face) {
    vec3 a = corner_of(mesh, face, 0);
    return vec3_normalize_or(
        vec3_cross(vec3_sub(corner_of(mesh, face, 1), a), vec3_sub(corner_of(mesh, face, 2), a)),
        (vec3){0, 0, 0});
}

/* The pseudonormal of the edge from a to b, or of the vertex a when b equals a. Zero on a
 * boundary. */
static vec3 shared_normal(const obstacle *mesh, vec3 a, vec3 b) {
    int32_t nearby[MAX_NEARBY];
    size_t count = bvh_overlap(&mesh->tree, (bounds){a, a}, nearby, MAX_NEARBY);
    bool is_corner = vec3_equal(a, b);
    vec3 normal = {0, 0, 0};
    vec3 opening = {0, 0, 0}; /* the far edges of a closed fan sum to nothing */
    float size = 0;
    size_t meeting = 0;
    for (size_t i = 0; i < count && i < MAX_NEARBY; i++) {
        for (int corner = 0; corner < 3; corner++) {
            vec3 next = corner_of(mesh, nearby[i], corner + 1);
            vec3 last = corner_of(mesh, nearby[i], corner + 2);
            if (!vec3_equal(corner_of(mesh, nearby[i], corner), a) ||
                !(is_corner || vec3_equal(next, b) || vec3_equal(last, b))) {
                continue;
            }
            vec3 u = vec3_sub(next, a);
            vec3 v = vec3_sub(last, a);
            double angle =
                is_corner ? portable_atan2(vec3_length(vec3_cross(u, v)), vec3_dot(u, v)) : 1;
            normal = vec3_add_scaled(normal, normal_of(mesh, nearby[i]), (float)angle);
            opening = vec3_add(opening, vec3_sub(last, next));
            size += vec3_distance(last, next);
            meeting++;
        }
    }
    bool on_rim = is_corner ? vec3_length(opening) > 1e-3f * size : meeting < 2;
    return on_rim ? (vec3){0, 0, 0} : normal;
}

static vec3 pseudonormal_or(const obstacle *mesh, const bvh_hit *hit, vec3 face_normal) {
    vec3 corners[3];
    int count = 0;
    for (int corner = 0; corner < 3; corner++) {
        if (hit->weights[corner] > ON_EDGE) {
            corners[count++] = corner_of(mesh, hit->triangle, corner);
        }
    }
    return count == 0 || count == 3 ? face_normal
                                    : shared_normal(mesh, corners[0], corners[count - 1]);
}

vec3 pseudonormal_at(const obstacle *mesh, const bvh_hit *hit) {
    return pseudonormal_or(mesh, hit, normal_of(mesh, hit->triangle));
}

bool measure_gap(const obstacle *mesh, vec3 point, float reach, bvh_hit *hint, surface_gap *gap) {
    if (!bvh_closest(&mesh->tree, point, reach, hint)) {
        return false;
    }
    vec3 offset = vec3_sub(point, hint->point);
    float distance = vec3_length(offset);
    vec3 face_normal = normal_of(mesh, hint->triangle);
    float height = vec3_dot(offset, face_normal);
    /* Even a point squarely over the face needs the pseudonormal: at a sharp fold it is as squarely
     * under the face that shares the edge. */
    vec3 normal = pseudonormal_or(mesh, hint, face_normal);
    if (!vec3_equal(normal, (vec3){0, 0, 0}) || fabsf(height) < SQUARELY * distance) {
        height = vec3_dot(offset, normal);
    }
    float side = height < 0 ? -1 : 1;
    /* On the surface itself the offset is only rounding error. */
    float rounding = 1e-6f * vec3_length(point);
    vec3 outward = distance > rounding ? vec3_scale(offset, side / distance) : face_normal;
    *gap = (surface_gap){hint->point, outward, side * distance};
    return true;
}
