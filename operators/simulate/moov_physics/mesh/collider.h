/* A mesh as the hair meets it during one frame: each vertex moves on a straight line, from time 0
 * to time 1. A connected part that is closed, or nearly, is a solid, whose inside hair leaves. Any
 * other is a sheet, and hair stays on the side where it is. */
#ifndef MOOV_COLLIDER_H
#define MOOV_COLLIDER_H

#include "spatial/bvh.h"
#include "values/parts.h"

/* Nearer than this, in cm, rounding hides the direction from the surface. */
#define ON_SURFACE 1e-4f
/* In cm: the nearest that a proxy comes to a surface, so that rounding never decides its side. */
#define LEAST_HEIGHT 0.004f
/* A weight below this puts a point on an edge. */
#define ON_EDGE 1e-5f

typedef struct collider {
    const triangle *triangles;
    size_t triangle_count;
    const int32_t *opposite; /* each edge's twin in the neighbouring triangle, or NO_EDGE */
    const uint8_t *solid;    /* for each triangle */
    const int32_t *parts;    /* for each triangle, one that stands for its connected part */
    const double
        *volumes; /* of solid parts, under that one; negative where the winding is mirrored */
    const int32_t *source_triangles; /* their numbers in the whole mesh; NULL if this is it */
    const vec3 *from, *to;
    bounds box_from, box_to;
    bvh tree_from, tree_to;
    bool moves, has_several_parts;
    vec3 mean_motion;
    float spread; /* no vertex's motion differs from the mean by more */
} collider;

/* Scene space seen in centimetres from a point near the hair, which keeps floats precise. */
typedef struct solver_space {
    vec3 origin;
    float to_cm;
} solver_space;

static inline vec3 to_solver_space(solver_space space, vec3 point) {
    return vec3_scale(vec3_sub(point, space.origin), space.to_cm);
}

/* Where the edge starts. */
static inline vec3 edge_corner(const collider *mesh, int32_t edge, float time) {
    int32_t point = mesh->triangles[edge / 3].at[edge % 3];
    return vec3_lerp(mesh->from[point], mesh->to[point], time);
}

static inline bool deforms(const collider *mesh) {
    return mesh->spread > ON_SURFACE;
}

/* A mesh that only travels is searched where it arrives. */
static inline vec3 searched_place(const collider *mesh, vec3 place, float time) {
    return deforms(mesh) ? place : vec3_add_scaled(place, mesh->mean_motion, 1 - time);
}

static inline const bvh *searched_tree_from(const collider *mesh) {
    return deforms(mesh) ? &mesh->tree_from : &mesh->tree_to;
}

/* What lasts while a mesh deforms: its triangles, their neighbours and the shape of their tree. */
mane_value *make_collider_shape(mane_call *call, const mesh_view *mesh);

bool same_faces(const mesh_view *a, const mesh_view *b);

/* Whether the shape was made from a mesh with the same faces. */
bool shape_fits(const mane_call *call, const mane_value *shape, const mesh_view *mesh);

/* The points of a mesh that its shape has. */
typedef struct shape_points {
    const int32_t *source; /* NULL for all */
    size_t count;
} shape_points;

shape_points points_of_shape(const mane_call *call, const mane_value *shape, const mesh_view *mesh);

static inline vec3 shape_point(shape_points points, const mesh_view *mesh, size_t index) {
    return mesh->P[points.source ? (size_t)points.source[index] : index];
}

bool pose_collider(mane_call *call, const mane_value *shape, const mesh_view *from,
                   const mesh_view *to, solver_space space, collider *out);

/* As bvh_open_radius(). */
float open_radius(const collider *mesh, float time, bvh_half_ball wanted);

/* -1 for a triangle of a solid that is wound inside out. */
static inline float outward_sign(const collider *mesh, int32_t index) {
    return mesh->volumes[mesh->parts[index]] < 0 ? -1 : 1;
}

/* Positive when `away` leaves the front of the surface, from a hit on an edge or a corner of the
 * face with that normal. Zero beyond a rim. */
float side_at_border(const collider *mesh, const bvh_hit *hit, float time, vec3 normal, vec3 away);

#endif
