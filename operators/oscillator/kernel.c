#include "oscillator.h"

#include "common/strand_results.h"

/* A point shows the share u² of its lag, the shape of a bent rod. */
void KERNEL(apply_lag)(void *user, size_t begin, size_t end, uint32_t thread) {
    const lag_job *job = user;
    strand_batch batch = start_batches(&job->pass, begin, end, thread);
    while (next_batch(&batch)) {
        vvec3 *lag = spare_buffer(&batch, 0);
        load_points(&batch, job->lag, lag);
        if (job->next_lag) {
            load_points(&batch, job->next_lag, batch.result);
            for (size_t i = 1; i < batch.point_count; i++) {
                lag[i] = vvec3_lerp(lag[i], batch.result[i], vfloat_all(job->blend));
            }
        }
        vvec3 previous = {0};
        for (size_t i = 1; i < batch.point_count; i++) {
            vvec3 shift = vvec3_scale(lag[i], batch.u[i] * batch.u[i]);
            batch.result[i] = bend_segment(&batch, i, vvec3_sub(shift, previous));
            previous = shift;
        }
        store_directions(&batch);
    }
}
