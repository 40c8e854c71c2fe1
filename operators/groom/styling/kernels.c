#include "styling.h"

#include "strands/results.h"

#define X_AXIS vvec3_all((vec3){1, 0, 0})

/* The sag grows with the square of u, as that of a bent rod does. */
void KERNEL(droop_strands)(void *user, size_t begin, size_t end, uint32_t thread) {
    const droop_job *job = user;
    strand_batch batch = start_batches(&job->pass, begin, end, thread);
    while (next_batch(&batch)) {
        batch_map force = start_map(&batch, &job->force);
        vfloat previous_sag = {0};
        for (size_t i = 1; i < batch.point_count; i++) {
            vfloat sag = map_at(&batch, &force, i) * batch.u[i] * batch.u[i];
            vvec3 pull = vvec3_scale(vvec3_all(job->direction), sag - previous_sag);
            batch.result[i] = bend_segment(&batch, i, pull);
            previous_sag = sag;
        }
        store_directions(&batch);
    }
}

void KERNEL(express_in_frames)(void *user, size_t begin, size_t end, uint32_t thread) {
    const express_job *job = user;
    strand_batch batch = start_batches(&job->pass, begin, end, thread);
    while (next_batch(&batch)) {
        load_points(&batch, job->vectors, batch.result);
        strand_frame frame = frame_at_root(&batch, X_AXIS);
        for (size_t i = 0; i < batch.point_count; i++) {
            frame = advance_frame(&batch, frame, i);
            vvec3 v = batch.result[i];
            batch.result[i] = (vvec3){vvec3_dot(v, frame.normal), vvec3_dot(v, binormal_of(frame)),
                                      vvec3_dot(v, frame.tangent)};
        }
        store_points(&batch, batch.result, job->pass.result);
    }
}

LANE_INLINE vvec3 across_strand(strand_frame frame, vfloat x, vfloat y) {
    return vvec3_add_scaled(vvec3_scale(frame.normal, x), binormal_of(frame), y);
}

void KERNEL(frizz_strands)(void *user, size_t begin, size_t end, uint32_t thread) {
    const frizz_job *job = user;
    strand_batch batch = start_batches(&job->pass, begin, end, thread);
    while (next_batch(&batch)) {
        load_points(&batch, job->noise, batch.result);
        batch_map amount = start_map(&batch, &job->amount);
        /* Strays fade in and out, so that animating `stray_share` causes no pops. */
        vfloat stray = 1 - load_curve_floats(&batch, job->stray) / job->stray_share;
        stray = vfloat_clamp(stray, 0, 1) * (job->stray_amount - 1);
        strand_frame frame = advance_frame(&batch, frame_at_root(&batch, X_AXIS), 0);
        uintptr_t next_noise = beyond_batch(&batch, job->noise);
        prefetch_share(next_noise, 0);
        for (size_t i = 1; i < batch.point_count; i++) {
            prefetch_share(next_noise, i);
            frame = advance_frame(&batch, frame, i);
            vfloat size = map_at(&batch, &amount, i) * ease_in(batch.u[i], job->root_ease) *
                          (1 + stray * batch.u[i]);
            batch.result[i] =
                across_strand(frame, batch.result[i].x * size, batch.result[i].y * size);
        }
        store_shifted(&batch, job->maintain_length);
    }
}

void KERNEL(curl_strands)(void *user, size_t begin, size_t end, uint32_t thread) {
    const curl_job *job = user;
    strand_batch batch = start_batches(&job->pass, begin, end, thread);
    while (next_batch(&batch)) {
        batch_map radius = start_map(&batch, &job->radius);
        radius.per_strand *=
            1 - random_lanes(&batch, job->seed, STREAM_CURL_RADIUS, job->radius_random);
        vfloat wavelength =
            job->wavelength *
            (1 + random_lanes(&batch, job->seed, STREAM_CURL_WAVELENGTH, job->wavelength_random));
        vfloat turns = job->handedness * load_curve_floats(&batch, job->rest_length) / wavelength;
        vfloat phase = random_lanes(&batch, job->seed, STREAM_CURL_PHASE, job->phase_random);
        strand_frame frame = advance_frame(&batch, frame_at_root(&batch, X_AXIS), 0);
        for (size_t i = 1; i < batch.point_count; i++) {
            frame = advance_frame(&batch, frame, i);
            vsine_cosine angle = sincos_turns_lanes(phase + turns * batch.u[i]);
            vfloat size = map_at(&batch, &radius, i) * ease_in(batch.u[i], job->root_ease);
            batch.result[i] =
                across_strand(frame, angle.cos * size, angle.sin * size * (1 - job->flatness));
        }
        store_shifted(&batch, job->maintain_length);
    }
}
