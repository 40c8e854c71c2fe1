/* Reads the leaves that bvh_visit_leaves() finds, one triangle a lane. Not for kernels. */
#ifndef MANE_SPATIAL_BVH_LEAVES_H
#define MANE_SPATIAL_BVH_LEAVES_H

#include "simd/lanes.h"
#include "spatial/bvh.h"

_Static_assert(LANES == BVH_WIDTH, "a node fills the baseline's lanes");

LANE_INLINE vvec3 load_vectors(const float (*axes)[BVH_WIDTH]) {
    return (vvec3){vfloat_load(axes[0]), vfloat_load(axes[1]), vfloat_load(axes[2])};
}

LANE_INLINE vvec3 leaf_corners(const bvh_leaf *from, const bvh_leaf *to, int corner, float blend) {
    vvec3 corners = load_vectors(from->corner[corner]);
    return from == to ? corners
                      : vvec3_lerp(corners, load_vectors(to->corner[corner]), vfloat_all(blend));
}

#endif
