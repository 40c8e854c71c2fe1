#include "styling.h"

#include "strands/results.h"

#define X_AXIS vvec3_all((vec3){1, 0, 0})

/* The sag grows with the square of u, as that of a bent rod does. */
void KERNEL(droop_strands)(mane_call *call, const void *user, const mane_tile *tile) {
    (void)call;
    const droop_job *job = user;
    strand_batch batch = open_batch(&job->pass, tile);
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

void KERNEL(measure_profiles)(mane_call *call, const void *user, const mane_tile *tile) {
    (void)call;
    const profile_job *job = user;
    strand_batch batch = open_batch(&job->pass, tile);
    vfloat scale = 1 - random_within(&batch, job->seed, STREAM_WIDTH, job->random);
    vfloat taper = amount_lanes(batch.rows, job->taper);
    vfloat taper_start = amount_lanes(batch.rows, job->taper_start);
    vfloat *profile = batch.length;
    for (size_t i = 0; i < batch.point_count; i++) {
        /* Rounding may leave u short of 1 at the tip, where a full taper should give exactly 0. */
        vint at_tip = (row_counts(batch.rows) <= (int32_t)i + 1) & (batch.strand_length > 0);
        vfloat u = vfloat_select(at_tip, vfloat_all(1), batch.u[i]);
        vfloat tapered = vfloat_clamp((u - taper_start) / (1 - taper_start), 0, 1);
        profile[i] = scale * ramp_lanes(job->ramp, u) * (1 - taper * tapered);
    }
    store_rows(batch.rows, 1, profile, job->profile, 0);
}

LANE_INLINE vint to_sixteen_bits(vfloat noise) {
    vfloat steps = vfloat_clamp(noise * (INT16_MAX / NOISE_RANGE), -INT16_MAX, INT16_MAX);
    return vint_from_floats(steps + vfloat_times_sign(vfloat_all(0.5f), steps));
}

/* The noise is expressed in the strand's frame at each point, so that it bends with the strand. */
void KERNEL(sample_noise)(mane_call *call, const void *user, const mane_tile *tile) {
    (void)call;
    const noise_job *job = user;
    strand_batch batch = open_batch(&job->pass, tile);
    vint ids = load_row_ints(batch.rows, job->pass.curves.id);
    vfloat stray = random_units(job->seed, ids, STREAM_FRIZZ_STRAY);
    memcpy(job->stray + tile->position, &stray, batch.rows->used * sizeof(float));
    vbits shared = noise_starts(vint_all(job->seed));
    vbits own = noise_starts(vbits_from(random_bits_lanes(job->seed, ids, STREAM_FRIZZ_NOISE), 33));
    vquat turn = vquat_all(job->turn);
    vfloat frequency = 1 / amount_lanes(batch.rows, job->scale);
    vfloat coherence = amount_lanes(batch.rows, job->coherence);
    vfloat shared_weight = vfloat_sqrt(coherence) / TYPICAL_NOISE;
    vfloat own_weight = vfloat_sqrt(1 - coherence) / TYPICAL_NOISE;
    strand_frame frame = frame_at_root(&batch, X_AXIS);
    vfloat *packed = spare_buffer(&batch, 0);
    for (size_t i = 0; i < batch.point_count; i++) {
        vvec3 offset = vvec3_scale(vvec3_sub(batch.P[i], vvec3_all(job->origin)), frequency);
        vvec3 at = vquat_unrotate(turn, offset);
        vvec3 noise = {0};
        if (!is_all(job->coherence, 0)) {
            noise = vvec3_scale(noise_vectors(shared, at), shared_weight);
        }
        if (!is_all(job->coherence, 1)) {
            noise = vvec3_add_scaled(noise, noise_vectors(own, at), own_weight);
        }
        noise = vquat_rotate(turn, noise);
        frame = advance_frame(&batch, frame, i);
        packed[i] = (vfloat)((to_sixteen_bits(vvec3_dot(noise, frame.normal)) + 0x8000) +
                             to_sixteen_bits(vvec3_dot(noise, binormal_of(frame))) * 0x10000);
    }
    store_rows(batch.rows, 1, packed, (float *)job->noise, 0);
}

LANE_INLINE vvec3 across_strand(strand_frame frame, vfloat x, vfloat y) {
    return vvec3_add_scaled(vvec3_scale(frame.normal, x), binormal_of(frame), y);
}

void KERNEL(frizz_strands)(mane_call *call, const void *user, const mane_tile *tile) {
    (void)call;
    const frizz_job *job = user;
    strand_batch batch = open_batch(&job->pass, tile);
    vint *noise = spare_buffer(&batch, 0);
    load_rows(batch.rows, 1, (const float *)job->noise, (vfloat *)noise);
    batch_map amount = start_map(&batch, &job->amount);
    amount.per_strand *= NOISE_RANGE / INT16_MAX;
    /* Strays fade in and out, so that animating `stray_share` causes no pops. */
    vfloat stray =
        1 - load_curve_floats(&batch, job->stray) / amount_lanes(batch.rows, job->stray_share);
    stray = vfloat_clamp(stray, 0, 1) * (amount_lanes(batch.rows, job->stray_amount) - 1);
    vfloat easing = easing_rate(batch.rows, job->root_ease);
    strand_frame frame = advance_frame(&batch, frame_at_root(&batch, X_AXIS), 0);
    for (size_t i = 1; i < batch.point_count; i++) {
        frame = advance_frame(&batch, frame, i);
        vfloat size =
            map_at(&batch, &amount, i) * ease_in_at(batch.u[i], easing) * (1 + stray * batch.u[i]);
        batch.result[i] =
            across_strand(frame, vfloat_from_ints((noise[i] & 0xffff) - 0x8000) * size,
                          vfloat_from_ints(noise[i] >> 16) * size);
    }
    store_shifted(&batch, job->maintain_length);
}

void KERNEL(curl_strands)(mane_call *call, const void *user, const mane_tile *tile) {
    (void)call;
    const curl_job *job = user;
    strand_batch batch = open_batch(&job->pass, tile);
    batch_map radius = start_map(&batch, &job->radius);
    radius.per_strand *=
        1 - random_within(&batch, job->seed, STREAM_CURL_RADIUS, job->radius_random);
    vfloat wavelength =
        amount_lanes(batch.rows, job->wavelength) *
        (1 + random_within(&batch, job->seed, STREAM_CURL_WAVELENGTH, job->wavelength_random));
    vfloat turns = job->handedness * load_curve_floats(&batch, job->rest_length) / wavelength;
    vfloat phase = random_within(&batch, job->seed, STREAM_CURL_PHASE, job->phase_random);
    vfloat depth = 1 - amount_lanes(batch.rows, job->flatness);
    vfloat easing = easing_rate(batch.rows, job->root_ease);
    strand_frame frame = advance_frame(&batch, frame_at_root(&batch, X_AXIS), 0);
    for (size_t i = 1; i < batch.point_count; i++) {
        frame = advance_frame(&batch, frame, i);
        vsine_cosine angle = sincos_turns_lanes(phase + turns * batch.u[i]);
        vfloat size = map_at(&batch, &radius, i) * ease_in_at(batch.u[i], easing);
        batch.result[i] = across_strand(frame, angle.cos * size, angle.sin * size * depth);
    }
    store_shifted(&batch, job->maintain_length);
}
