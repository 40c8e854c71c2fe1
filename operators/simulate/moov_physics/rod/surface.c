#include "surface.h"

#include "spatial/bvh_lanes.h"

/* A triangle in each lane. */
typedef struct faces {
    vvec3 from[3], motion[3]; /* of the corners */
    vfloat outward;
} faces;

LANE_INLINE vvec3 gather_vertices(const vec3 *P, const size_t *at) {
    vfloat axes[4];
    gather_quads(&P->x, at, axes);
    return (vvec3){axes[0], axes[1], axes[2]};
}

LANE_INLINE void gather_faces(const collider *mesh, vint triangles, faces *out,
                              surface_points *points) {
    size_t at[3][LANES];
    for (size_t lane = 0; lane < LANES; lane++) {
        int32_t index = triangles[lane];
        int32_t part = mesh->parts[index];
        points->part[lane] = mesh->source_triangles ? mesh->source_triangles[part] : part;
        points->solid[lane] = -(int32_t)(mesh->solid[index] != 0);
        out->outward[lane] = outward_sign(mesh, index);
#pragma GCC unroll 3
        for (size_t k = 0; k < 3; k++) {
            at[k][lane] = 3 * (size_t)mesh->triangles[index].at[k];
        }
    }
    for (size_t k = 0; k < 3; k++) {
        out->from[k] = gather_vertices(mesh->from, at[k]);
        out->motion[k] = vvec3_sub(gather_vertices(mesh->to, at[k]), out->from[k]);
    }
}

LANE_INLINE vvec3 normal_at(const faces *face, vfloat time) {
    vvec3 a = vvec3_add_scaled(face->from[0], face->motion[0], time);
    vvec3 b = vvec3_add_scaled(face->from[1], face->motion[1], time);
    vvec3 c = vvec3_add_scaled(face->from[2], face->motion[2], time);
    return vvec3_normalize_or(vvec3_cross(vvec3_sub(b, a), vvec3_sub(c, a)), (vvec3){0});
}

LANE_INLINE vvec3 motion_at(const faces *face, vvec3 weights) {
    vvec3 motion = vvec3_add_scaled((vvec3){0}, face->motion[0], weights.x);
    motion = vvec3_add_scaled(motion, face->motion[1], weights.y);
    return vvec3_add_scaled(motion, face->motion[2], weights.z);
}

LANE_INLINE vfloat sign_of(vfloat value) {
    return vfloat_from_ints((value < 0) - (value > 0));
}

/* Sets the way `away`, and the side. */
LANE_INLINE void face_the_place(const collider *mesh, const bvh_queries *asked,
                                const bvh_hits *hits, const faces *face, surface_points *out) {
    vvec3 offset = vvec3_sub(asked->point, hits->point);
    vvec3 normal = normal_at(face, asked->blend);
    vvec3 weights = hits->weights;
    vint on_surface = out->distance < ON_SURFACE;
    vint in_face = (vfloat_min(weights.x, vfloat_min(weights.y, weights.z)) > ON_EDGE) &
                   (vvec3_dot(normal, normal) > 0);
    vfloat side = vfloat_select(on_surface, face->outward, vvec3_dot(offset, normal));
    vfloat turn = vfloat_select(side < 0, vfloat_all(-1), vfloat_all(1));
    out->away = vvec3_select(on_surface | in_face, vvec3_scale(normal, turn),
                             vvec3_normalize_or(offset, normal));
    for (uint32_t lanes = vint_bits(hits->found & ~on_surface & ~in_face); lanes;
         lanes &= lanes - 1) {
        size_t lane = (size_t)__builtin_ctz(lanes);
        bvh_hit hit = {.triangle = hits->triangle[lane],
                       .weights = {weights.x[lane], weights.y[lane], weights.z[lane]}};
        side[lane] = side_at_border(mesh, &hit, asked->blend[lane], vvec3_lane(&normal, lane),
                                    vvec3_lane(&out->away, lane));
    }
    out->side = sign_of(side * face->outward);
}

vint nearest_surface(const collider *mesh, const surface_query *query, surface_points *out) {
    /* As searched_place(). */
    vvec3 place = deforms(mesh) ? query->place
                                : vvec3_add_scaled(query->place, vvec3_all(mesh->mean_motion),
                                                   1 - query->time);
    bvh_queries asked = {
        searched_tree_from(mesh), &mesh->tree_to, place, query->time, query->radius, query->lanes};
    bvh_hits hits;
    if (!bvh_closest_in_lanes(&asked, &hits)) {
        *out = (surface_points){0};
        return (vint){0};
    }
    faces face;
    gather_faces(mesh, hits.triangle, &face, out);
    out->distance = vfloat_sqrt(hits.distance_squared);
    out->motion = motion_at(&face, hits.weights);
    face_the_place(mesh, &asked, &hits, &face, out);
    return hits.found;
}
