/* Places on a mesh that ride it as it moves and deforms. An anchor is fixed to a triangle at rest;
 * on any later pose it has a position and a turn away from rest. Both are continuous across edges,
 * and both follow a rigid motion of the mesh exactly. */
#ifndef MANE_COMMON_SURFACE_H
#define MANE_COMMON_SURFACE_H

#include "common/packed.h"
#include "common/triangulate.h"

/* A triangle thinner than this share of its longest edge has no direction to trust. */
#define SLIVER 1e-4f

/* The weights of the triangle's corners are 1 - u - v, u and v. */
typedef struct anchor {
    int32_t triangle;
    float u, v;
} anchor;

typedef struct placement {
    packed position;
    packed turn; /* a quaternion, not of unit length */
} placement;

/* The placements over a triangle are origin + u * along_u + v * along_v. */
typedef struct patch {
    placement origin, along_u, along_v;
} patch;

typedef struct surface_pose {
    const patch *patches;
    /* -1 when the mesh has been mirrored since rest, else 1. A mirror is a turn and a negation. */
    float handedness;
} surface_pose;

/* ---- At rest --------------------------------------------------------------------------------- */

/* The input `rest_mesh` where that is wired, else the input `mesh`. */
bool view_rest_mesh(mane_call *call, mesh_view *rest);

static inline vec3 anchor_position(const vec3 *P, const triangle *triangles, anchor at) {
    const int32_t *point = triangles[at.triangle].at;
    vec3 origin = P[point[0]];
    return vec3_add_scaled(vec3_add_scaled(origin, vec3_sub(P[point[1]], origin), at.u),
                           vec3_sub(P[point[2]], origin), at.v);
}

/* Fills in each anchor's frame and UV. A frame's z axis is the smooth normal; its x axis runs along
 * u of the UVs, or without them along the triangle's first edge. */
bool sample_surface(mane_call *call, const mesh_view *mesh, const triangulation *triangles,
                    const anchor *anchors, size_t count, quat *frames, vec2 *uvs);

/* Adds to `binding` what pose_surface() needs, in arrays whose names begin with "surface_". Only
 * the part of the mesh under the anchors is kept, and they are renumbered to index it: see
 * bound_triangles(). An anchor with a negative triangle is left as it is. */
bool bind_surface(mane_call *call, mane_value *binding, const mesh_view *rest,
                  const triangulation *triangles, anchor *anchors, size_t count);

/* The triangles that the renumbered anchors index. Read only. */
triangulation bound_triangles(const mane_call *call, const mane_value *binding);

/* ---- In motion ------------------------------------------------------------------------------- */

/* Poses the bound surface as the mesh at input `port`, in scratch memory. Fails when that mesh has
 * another number of points than at rest. */
bool pose_surface(mane_call *call, const mane_value *binding, const char *port, surface_pose *out);

/* An offset from the anchor at rest becomes handedness * packed_rotate(turn, offset). */
static inline placement posed_anchor(const surface_pose *pose, anchor at) {
    const patch *on = &pose->patches[at.triangle];
    return (placement){on->origin.position + on->along_u.position * at.u +
                           on->along_v.position * at.v,
                       on->origin.turn + on->along_u.turn * at.u + on->along_v.turn * at.v};
}

static inline quat unit_turn(packed turn) {
    turn *= 1 / sqrtf(packed_sum(turn * turn)[0]);
    return (quat){turn[0], turn[1], turn[2], turn[3]};
}

/* A mirrored frame negates its x and z axes only, and so stays right-handed. */
static inline quat posed_frame(const surface_pose *pose, quat turn, quat rest_frame) {
    quat frame = quat_mul(turn, rest_frame);
    return pose->handedness > 0 ? frame : quat_mul(frame, (quat){0, 1, 0, 0});
}

#endif
