/* A mesh as the hair meets it during one frame: each vertex moves on a straight line, from time 0
 * to time 1. A connected part that is closed, or nearly, is a solid, whose inside hair leaves. Any
 * other is a sheet, and hair stays on the side where it is. */
#ifndef MOOV_COLLIDER_H
#define MOOV_COLLIDER_H

#include "spatial/bvh.h"
#include "values/parts.h"

/* Nearer than this, in cm, rounding hides the direction from the surface. */
#define ON_SURFACE 1e-4f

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

typedef struct surface_point {
    float distance;
    vec3 away; /* unit, from the surface to the place asked about */
    vec3 motion;
    int side;     /* 1 in front, -1 behind, 0 beyond a rim */
    int32_t part; /* the same in every shape of some pieces of one mesh */
    bool solid;
} surface_point;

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

/* The shortest way to a place from the box around the whole mesh. */
static inline vec3 way_from_box(const collider *mesh, vec3 place, float time) {
    vec3 low = vec3_lerp(mesh->box_from.low, mesh->box_to.low, time);
    vec3 high = vec3_lerp(mesh->box_from.high, mesh->box_to.high, time);
    return vec3_sub(place, vec3_min(vec3_max(place, low), high));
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

/* False when the surface is further than `radius`. `hint` is as for bvh_closest(). */
bool nearest_surface(const collider *mesh, vec3 place, float time, float radius, bvh_hit *hint,
                     surface_point *out);

#endif
