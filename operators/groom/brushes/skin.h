/* The mesh that is worked on, at rest and in the pose of a frame. */
#ifndef MANE_BRUSHES_SKIN_H
#define MANE_BRUSHES_SKIN_H

#include "spatial/obstacle.h"
#include "surface/surface.h"

typedef struct skin {
    mesh_view rest;
    triangulation triangles;
    obstacle still, posed; /* the same until pose_skin() */
    const vec3 *normals;   /* of the points at rest */
    uint64_t topology;     /* a hash of the faces */
} skin;

/* A rigid motion, perhaps of the mirror image: y is negated, and then comes the turn. */
typedef struct motion {
    quat turn;
    vec3 from, to;
    bool flips;
} motion;

#define NO_MOTION ((motion){.turn = QUAT_IDENTITY})

static inline vec3 flip_y(vec3 v, bool flips) {
    return (vec3){v.x, flips ? -v.y : v.y, v.z};
}

static inline vec3 move_vector(const motion *by, vec3 v) {
    return quat_rotate(by->turn, flip_y(v, by->flips));
}

static inline vec3 move_vector_back(const motion *by, vec3 v) {
    return flip_y(quat_rotate(quat_conjugate(by->turn), v), by->flips);
}

static inline vec3 move_point(const motion *by, vec3 p) {
    return vec3_add(by->to, move_vector(by, vec3_sub(p, by->from)));
}

static inline vec3 move_point_back(const motion *by, vec3 p) {
    return vec3_add(by->from, move_vector_back(by, vec3_sub(p, by->to)));
}

/* The turn of the motion that takes one root frame to another. */
quat turn_between_roots(quat from, quat to, bool flips);

/* Has the binding refer to "skin", a record that view_skin() reads. */
bool bind_skin(mane_call *call, mane_value *binding, const mane_value *rest);
skin view_skin(const mane_call *call, const mane_value *binding);
bool pose_skin(mane_call *call, skin *self, const mane_value *mesh);

/* The closest point within `reach`; its triangle is -1 when there is none. */
anchor closest_anchor(const obstacle *mesh, vec3 point, float reach);

static inline vec3 place_of(const obstacle *mesh, anchor at) {
    return anchor_position(mesh->P, mesh->triangles, at);
}

/* Its z axis is the triangle's normal, and its x axis the first edge. So UVs do not affect it. */
quat triangle_frame(const obstacle *mesh, int32_t index);

static inline vec3 triangle_normal(const obstacle *mesh, int32_t index) {
    return quat_rotate(triangle_frame(mesh, index), (vec3){0, 0, 1});
}

/* At rest. */
vec3 smooth_normal(const skin *self, anchor at);

/* From rest to the pose, of the skin at an anchor. */
motion skin_motion(const skin *self, anchor at);

/* The same as closest_anchor(), but not for a point that lies beside the mesh's rim. */
anchor anchor_beneath(const obstacle *mesh, vec3 point, float reach);

/* How far apart the surfaces of two versions of a mesh may be. */
float likeness_distance(const skin *self);

/* The anchor of a point of another version of the skin, or one whose triangle is -1. */
static inline anchor find_again(const skin *self, vec3 point) {
    return anchor_beneath(&self->still, point, likeness_distance(self));
}

/* Whether a face lies between two points. */
bool is_hidden(const obstacle *mesh, vec3 point, vec3 eye);

#endif
