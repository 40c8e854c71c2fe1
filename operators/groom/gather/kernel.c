#include "gather.h"

#include "strands/results.h"

void KERNEL(gather_strands)(mane_call *call, const void *user, const mane_tile *tile) {
    (void)call;
    const gather_job *job = user;
    strand_batch batch = open_batch(&job->pass, tile);
    batch_map amount = start_map(&batch, &job->amount);
    vquat frame = load_curve_quats(&batch, job->pass.curves.root_frame);
    vquat tie_frame = vquat_all(job->tie_frame);
    vquat shift = load_curve_quats(&batch, job->shifts);
    vquat tied_frame = vquat_mul(tie_frame, load_curve_quats(&batch, job->turns));
    vvec3 tied_root =
        vvec3_add(vvec3_all(job->tie_root), vquat_rotate(tie_frame, vquat_vector(shift)));
    vvec3 *places = spare_buffer(&batch, 0);
    load_points(&batch, job->places, places);
    for (size_t i = 1; i < batch.point_count; i++) {
        vvec3 goal = vvec3_lerp(vvec3_add(batch.P[0], vquat_rotate(frame, places[i])),
                                vvec3_add(tied_root, vquat_rotate(tied_frame, places[i])),
                                vfloat_min(shift.w * (float)i, vfloat_all(1)));
        for (size_t lane = 0; job->moving && lane < LANES; lane++) {
            float t = i < batch.count[lane] ? job->along[batch.start[lane] + i] : -1;
            if (t >= 0) {
                vvec3_set_lane(&goal, lane,
                               tail_point(&job->moving[job->tail_of[batch.curve[lane]]], t,
                                          vvec3_lane(&places[i], lane)));
            }
        }
        batch.result[i] = vvec3_scale(vvec3_sub(goal, batch.P[i]),
                                      vfloat_clamp(map_at(&batch, &amount, i), 0, 1));
    }
    store_shifted(&batch, false);
}
