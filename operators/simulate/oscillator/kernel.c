#include "oscillator.h"

#include "strands/results.h"

/* A tiny rate or lag is flushed to zero before it becomes denormal, which is slow. */
#define NEGLIGIBLE 1e-18f

LANE_INLINE void store_flushed(float *to, size_t left, vfloat value) {
    value = vfloat_where(~(vfloat_abs(value) < NEGLIGIBLE), value);
    if (left >= LANES) {
        vfloat_store(to, value);
    } else {
        memcpy(to, &value, left * sizeof *to);
    }
}

void KERNEL(swing_springs)(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const swing_job job = *(const swing_job *)user;
    for (size_t i = begin; i < end; i += LANES) {
        vfloat carried = (vfloat_load(job.P + i) - vfloat_load(job.P_before + i)) * job.inertia;
        vfloat lag = vfloat_load(job.lag + i);
        vfloat rate = vfloat_load(job.momentum + i) - carried;
        store_flushed(job.new_lag + i, end - i,
                      lag * job.spring.lag_by_lag + rate * job.spring.lag_by_rate);
        store_flushed(job.new_momentum + i, end - i,
                      lag * job.spring.rate_by_lag + rate * job.spring.rate_by_rate + carried);
    }
}

/* A point is displaced by u² times its lag, roughly the shape of a bent cantilever. */
void KERNEL(apply_lag)(mane_call *call, const void *user, const mane_tile *tile) {
    (void)call;
    const lag_job *job = user;
    strand_batch batch = open_batch(&job->pass, tile);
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
