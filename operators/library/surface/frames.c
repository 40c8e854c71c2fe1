/* Moves anchors' frames with a deforming surface. */
#include "simd/finite.h"
#include "surface/anchor_lanes.h"

/* quat_from_axes() in lanes. */
LANE_INLINE vquat turn_to_axes(vvec3 x, vvec3 y, vvec3 z) {
    vquat by_x = {1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y};
    vquat by_y = {by_x.y, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z};
    vquat by_z = {by_x.z, by_y.z, 1 - x.x - y.y + z.z, x.y - y.x};
    vquat by_w = {by_x.w, by_y.w, by_z.w, 1 + x.x + y.y + z.z};
    return vquat_normalize(vquat_select(z.z < 0, vquat_select(x.x > y.y, by_x, by_y),
                                        vquat_select(x.x < -y.y, by_z, by_w)));
}

/* Zero where `v` is zero. */
LANE_INLINE vvec3 unit_or_zero(vvec3 v) {
    return vvec3_scale(v, 1 / vfloat_sqrt(vvec3_dot(v, v) + TINY_SQUARED));
}

void KERNEL(pose_frames)(const frames_job *job, size_t begin, size_t end, vec3 *P) {
    vfloat sum = {0};
    for (size_t first = begin; first < end; first += POSED_BLOCK) {
        size_t count = end - first < POSED_BLOCK ? end - first : POSED_BLOCK;
        posed_block block;
        pose_block(&job->pose, job->anchors + first, count, &block);
        vvec3 normals[POSED_BLOCK / LANES];
        vvec3 across[POSED_BLOCK / LANES];
        for (size_t i = 0, at = first; i < count; i += LANES, at += LANES) {
            vaffine skin = load_posed(&block, i);
            store_vec3s(P + (at - begin), end - at, skin.origin);
            sum += skin.origin.x + skin.origin.y + skin.origin.z;
            vquat rest = load_quats(job->rest_frames + at, end - at);
            vvec3 normal = vaffine_turn(&skin, vquat_z_axis(rest));
            normals[i / LANES] = normal;
            across[i / LANES] = vvec3_cross(normal, vaffine_turn(&skin, vquat_x_axis(rest)));
        }
        for (size_t i = 0, at = first; i < count; i += LANES, at += LANES) {
            vvec3 z = unit_or_zero(normals[i / LANES]);
            vvec3 y = unit_or_zero(across[i / LANES]);
            vquat frame = turn_to_axes(vvec3_cross(y, z), y, z);
            store_quats(job->frames + at, end - at, frame);
            sum += (frame.x + frame.y) + (frame.z + frame.w);
        }
    }
    watch_lanes(job->overflowed, sum);
}
