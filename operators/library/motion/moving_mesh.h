/* A collider on its way from one frame to the next. */
#ifndef MANE_MOTION_MOVING_MESH_H
#define MANE_MOTION_MOVING_MESH_H

#include "motion/knots.h"
#include "spatial/obstacle.h"

typedef struct moving_mesh {
    obstacle poses[KNOT_COUNT];
    bounds swept;
    float speed; /* of the fastest vertex, per frame */
} moving_mesh;

/* A place on a mesh, and the frame of its triangle, whose z axis is the normal. */
typedef struct surface_frame {
    vec3 point;
    quat frame;
} surface_frame;

/* The positions of a mesh input at the knots, for an input declared with list_knot_frames(). Also
 * gives the mesh that has its faces. One whose topology changes stands still, as it is at the
 * end. */
mesh_view positions_at_knots(const mane_call *call, const mane_value *const meshes[KNOT_COUNT],
                             const vec3 *P[KNOT_COUNT]);

/* In scratch memory. A mesh that never comes within `reach` gets no trees, and must not be
 * searched. */
bool pose_moving_mesh(mane_call *call, const mesh_view *mesh, const vec3 *const P[KNOT_COUNT],
                      bounds reach, moving_mesh *out);

static inline bool may_touch(const moving_mesh *mesh, bounds box) {
    return mesh->poses[0].tree.node_count > 0 && bounds_overlap(mesh->swept, box);
}

/* As bvh_closest(). */
bool closest_at(const moving_mesh *mesh, float time, vec3 point, float reach, bvh_hit *hit);

surface_frame frame_on_triangle(const vec3 *P, triangle corners, const float weights[3]);

/* Where a hit, found at any time, is at this one. */
surface_frame carry_hit(const moving_mesh *mesh, float time, const bvh_hit *hit);

/* The pseudonormal at a hit, in the frame of its triangle. Zero on a boundary. */
vec3 local_normal(const moving_mesh *mesh, float time, const bvh_hit *hit);

#endif
