/* Posed anchors for kernels, one in each lane. */
#ifndef MANE_SURFACE_ANCHOR_LANES_H
#define MANE_SURFACE_ANCHOR_LANES_H

#include "simd/lanes_transpose.h"
#include "surface/surface.h"

#define AFFINE_FLOATS (sizeof(affine) / sizeof(float))

typedef struct vaffine {
    vvec3 x, y, z, origin;
} vaffine;

LANE_INLINE vvec3 vaffine_turn(const vaffine *map, vvec3 v) {
    return vvec3_add_scaled(vvec3_add_scaled(vvec3_scale(map->x, v.x), map->y, v.y), map->z, v.z);
}

/* Here the SIMD lanes span one affine map's numbers, so each joint is loaded in whole vectors. */
LANE_INLINE void blend_joints(const surface_pose *pose, const anchor *at, float *map) {
    const int32_t *joint = pose->triangles[at->triangle].at;
    const float *a = (const float *)&pose->joints[joint[0]];
    const float *b = (const float *)&pose->joints[joint[1]];
    const float *c = (const float *)&pose->joints[joint[2]];
    vfloat u = vfloat_all(at->u);
    vfloat v = vfloat_all(at->v);
#pragma GCC unroll 4
    for (size_t i = 0; i < AFFINE_FLOATS; i += LANES) {
        vfloat first = vfloat_load(a + i);
        vfloat back = (first - vfloat_load(b + i)) * u + (first - vfloat_load(c + i)) * v;
        vfloat_store(map + i, first - back);
    }
}

/* The affine maps of a block of anchors, blended before they are used: two short loops pipeline far
 * better than one long one. */
enum { POSED_BLOCK = 64 };

typedef struct posed_block {
    _Alignas(MANE_ALIGNMENT) affine maps[POSED_BLOCK];
} posed_block;

/* The last of the `count` anchors, which must not be 0, is repeated to fill the lanes. */
LANE_INLINE void pose_block(const surface_pose *pose, const anchor *anchors, size_t count,
                            posed_block *block) {
    const surface_pose posed = *pose;
#pragma GCC unroll 2
    for (size_t i = 0; i < count; i++) {
        blend_joints(&posed, &anchors[i], (float *)&block->maps[i]);
    }
    for (size_t i = count; i % LANES != 0; i++) {
        block->maps[i] = block->maps[count - 1];
    }
}

LANE_INLINE vaffine load_posed(const posed_block *block, size_t first) {
    const affine *maps = &block->maps[first];
    return (vaffine){vquat_vector(load_spaced(&maps->x, AFFINE_FLOATS)),
                     vquat_vector(load_spaced(&maps->y, AFFINE_FLOATS)),
                     vquat_vector(load_spaced(&maps->z, AFFINE_FLOATS)),
                     vquat_vector(load_spaced(&maps->origin, AFFINE_FLOATS))};
}

#endif
