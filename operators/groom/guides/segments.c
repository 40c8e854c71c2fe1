/* Kernels that compute the table's value for each segment of a guide: a rotation or a direction. */
#include "guides.h"

#include "strands/batch.h"

LANE_INLINE void store_value(const segments_job *job, const strand_batch *batch, size_t i,
                             vquat value) {
    quat values[LANES];
    lanes_to_quads(value, values);
    for (size_t lane = 0; lane < LANES; lane++) {
        if (i < batch->count[lane]) {
            job->values[batch->start[lane] + i] = values[lane];
        }
    }
}

/* quat_between() in lanes. Opposite vectors are too rare to be worth vectorising. */
LANE_INLINE vquat turn_between(vvec3 from, vvec3 to) {
    vvec3 axis = vvec3_cross(from, to);
    vfloat w = 1 + vvec3_dot(from, to);
    vquat turn = vquat_normalize((vquat){axis.x, axis.y, axis.z, w});
    for (uint32_t lanes = vint_bits(w <= OPPOSITE); lanes; lanes &= lanes - 1) {
        size_t lane = (size_t)__builtin_ctz(lanes);
        vquat_set_lane(&turn, lane, quat_between(vvec3_lane(&from, lane), vvec3_lane(&to, lane)));
    }
    return turn;
}

/* Each segment's rotation is the previous one's followed by a shortest arc. So the quaternions
 * neither twist about the guide nor flip sign along it, and can be blended linearly. */
void KERNEL(measure_turns)(mane_call *call, const void *user, const mane_tile *tile) {
    (void)call;
    const segments_job *job = user;
    strand_batch batch = open_batch(&job->pass, tile);
    vvec3 *moved = batch.result;
    load_points(&batch, job->moved, moved);
    vquat skin = load_curve_quats(&batch, job->skin_turns);
    vquat turn = vquat_all(QUAT_IDENTITY);
    for (size_t i = 1; i < batch.point_count; i++) {
        vvec3 from = vquat_rotate(skin, segment_at(&batch, i));
        vvec3 to = vvec3_sub(moved[i], moved[i - 1]);
        vfloat from_length = vvec3_length(from);
        vfloat to_length = vvec3_length(to);
        vvec3 carried = vquat_rotate(turn, vvec3_scale(from, 1 / from_length));
        vquat added = turn_between(carried, vvec3_scale(to, 1 / to_length));
        turn = vquat_select(from_length * to_length > TINY_SQUARED, vquat_mul(added, turn), turn);
        vfloat stretch = vfloat_select(from_length > 0, to_length / from_length, vfloat_all(1));
        store_value(job, &batch, i,
                    job->with_stretch ? vquat_scale(turn, vfloat_sqrt(stretch)) : turn);
    }
}

/* The directions of the segments, as they would lie on the skin at rest. */
void KERNEL(measure_headings)(mane_call *call, const void *user, const mane_tile *tile) {
    (void)call;
    const segments_job *job = user;
    strand_batch batch = open_batch(&job->pass, tile);
    vquat skin = load_curve_quats(&batch, job->skin_turns);
    for (size_t i = 1; i < batch.point_count; i++) {
        vvec3 along = vvec3_normalize_or(segment_at(&batch, i), (vvec3){0});
        along = vquat_unrotate(skin, along);
        store_value(job, &batch, i, (vquat){.x = along.x, .y = along.y, .z = along.z});
    }
}
