#include "memory.h"

#include "strands/results.h"

/* As a fraction of a strand's length. A push ends here, so that the strand gets its own bits back.
 */
#define SMALLEST_PUSH 1e-4f

void KERNEL(apply_pushes)(mane_call *call, const void *user, const mane_tile *tile) {
    (void)call;
    const push_job *job = user;
    strand_batch batch = open_batch(&job->pass, tile);
    vquat frame = load_curve_quats(&batch, job->pass.curves.root_frame);
    vvec3 *later = spare_buffer(&batch, 0);
    load_points(&batch, job->pushes[0], batch.result);
    load_points(&batch, job->pushes[job->pushes[1] != NULL], later);
    vfloat largest = {0};
    for (size_t i = 1; i < batch.point_count; i++) {
        vvec3 push = vvec3_add_scaled(vvec3_scale(batch.result[i], vfloat_all(job->weights[0])),
                                      later[i], vfloat_all(job->weights[1]));
        largest = vfloat_max(largest, vvec3_length(push));
        batch.result[i] = vquat_rotate(frame, push);
    }
    store_shifted(&batch, true);
    for (size_t i = 1; i < batch.point_count; i++) {
        batch.result[i] = vvec3_select(largest > SMALLEST_PUSH * batch.strand_length,
                                       batch.result[i], batch.P[i]);
    }
}

void KERNEL(record_pushes)(mane_call *call, const void *user, const mane_tile *tile) {
    (void)call;
    const record_job *job = user;
    strand_batch batch = open_batch(&job->pass, tile);
    vquat frame = load_curve_quats(&batch, job->pass.curves.root_frame);
    load_points(&batch, job->groomed, batch.result);
    for (size_t i = 0; i < batch.point_count; i++) {
        batch.result[i] = vquat_unrotate(frame, vvec3_sub(batch.P[i], batch.result[i]));
    }
    store_rows(batch.rows, 3, &batch.result->x, &job->pushes->x, 0);
}
