/* Anchors: points that follow a mesh as it moves and deforms. An anchor is fixed to a triangle at
 * rest; on any later pose it has a position and a rotation since rest. Both are continuous across
 * edges, and both follow a rigid motion of the mesh exactly. */
#ifndef MANE_SURFACE_SURFACE_H
#define MANE_SURFACE_SURFACE_H

#include "math/affine.h"
#include "simd/lanes_transpose.h"
#include "values/triangulate.h"

#include <stdatomic.h>

/* A triangle thinner than this fraction of its longest edge is a sliver, whose normal is
 * unreliable. */
#define SLIVER 1e-4f

/* The weights of the triangle's corners are 1 - u - v, u and v. */
typedef struct anchor {
    int32_t triangle;
    float u, v;
} anchor;

/* A joint is a point of the mesh: `origin` is its position, and the linear part the surface's
 * rotation there since rest. That is a mean of rotation matrices, so it shortens vectors a little
 * where the surface has bent: normalise the results. */
typedef struct surface_pose {
    const affine *joints;
    const triangle *triangles; /* of joints */
    float handedness;          /* -1 when the mesh has been mirrored since rest, else 1 */
} surface_pose;

/* ---- At rest --------------------------------------------------------------------------------- */

/* The diagonal of the points' bounding box. */
float extent_of(const vec3 *P, size_t count);

/* The input `rest_mesh` where that is wired, else the input `mesh`. */
bool view_rest_mesh(mane_call *call, mesh_view *rest);

static inline vec3 anchor_position(const vec3 *P, const triangle *triangles, anchor at) {
    const int32_t *point = triangles[at.triangle].at;
    vec3 origin = P[point[0]];
    return vec3_add_scaled(vec3_add_scaled(origin, vec3_sub(P[point[1]], origin), at.u),
                           vec3_sub(P[point[2]], origin), at.v);
}

/* Fills in each anchor's frame and UV. A frame's z axis is the smooth normal; its x axis runs along
 * u of the UVs (see seams.h), or without them along the triangle's first edge. */
bool sample_surface(mane_call *call, const mesh_view *mesh, const triangulation *triangles,
                    const anchor *anchors, size_t count, quat *frames, vec2 *uvs);

/* Adds to `binding` what pose_surface() needs, in arrays whose names begin with "surface_". Only
 * the part of the mesh under the anchors is kept, and they are renumbered to index it: see
 * bound_triangles(). An anchor with a negative triangle is left as it is. */
bool bind_surface(mane_call *call, mane_value *binding, const mesh_view *rest,
                  const triangulation *triangles, anchor *anchors, size_t count);

/* For an operator whose `rest_mesh` is wired: gives `out` the rest pose that mane/geometry.h
 * describes, from the binding's REST_ROOT and "root_frame" on `domain`. Else it removes any. */
bool add_rest_pose(mane_call *call, const mane_value *binding, mane_value *out, const char *domain);

/* The binding's part of that. Returns room for the roots: NULL if none is needed, or on failure. */
vec3 *bind_rest_pose(mane_call *call, mane_value *binding, const char *domain, size_t count);

/* The triangles that the renumbered anchors index. Read only. */
triangulation bound_triangles(const mane_call *call, const mane_value *binding);

/* ---- In motion ------------------------------------------------------------------------------- */

/* Poses the bound surface as the mesh at input `port`, in scratch memory. Fails when that mesh has
 * another number of points than at rest. */
bool pose_surface(mane_call *call, const mane_value *binding, const char *port, surface_pose *out);

/* The same for any mesh that is known to have the points of the one at rest. */
bool pose_surface_as(mane_call *call, const mane_value *binding, const mesh_view *mesh,
                     surface_pose *out);

typedef struct frames_job {
    surface_pose pose;
    const anchor *anchors;
    const quat *rest_frames;
    quat *frames;
    atomic_bool *overflowed; /* see finite.h */
} frames_job;

/* Moves the anchors [begin, end) and their frames. `P[i]` belongs to the anchor `begin + i`. For
 * other uses of a pose, see surface/anchor_lanes.h. */
typedef void pose_frames_fn(const frames_job *job, size_t begin, size_t end, vec3 *P);
DECLARE_KERNEL(pose_frames_fn, pose_frames);

#endif
