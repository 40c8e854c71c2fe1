#include "shaping.h"

#include "strands/results.h"

/* ---- cut ------------------------------------------------------------------------------------- */

LANE_INLINE vfloat cut_share(const cut_job *job, const strand_batch *batch) {
    vfloat length = load_curve_floats(batch, job->rest_length);
    vfloat wanted =
        job->reach ? load_curve_floats(batch, job->reach) : amount_lanes(batch->rows, job->target);
    vfloat longest = length * (1 + amount_lanes(batch->rows, job->lengthen));
    if (job->mode == CUT_SHARE) {
        wanted *= length;
        longest = wanted;
    } else if (job->mode == CUT_LENGTH) {
        longest = vfloat_min(longest, vfloat_max(wanted, length));
    } else {
        longest = vfloat_select(wanted <= longest, longest, length);
    }
    wanted -=
        amount_lanes(batch->rows, job->softness) * random_lanes(batch, job->seed, STREAM_CUT, 1);
    wanted = vfloat_max(vfloat_min(wanted, longest),
                        vfloat_min(length, amount_lanes(batch->rows, job->min_length)));
    vfloat amount = amount_lanes(batch->rows, job->amount);
    return 1 + vfloat_where(length > 0, amount * (wanted / length - 1));
}

/* Each point keeps its u. The last segment that has a length goes on past the tip. */
void KERNEL(cut_strands)(mane_call *call, const void *user, const mane_tile *tile) {
    (void)call;
    const cut_job *job = user;
    strand_batch batch = open_batch(&job->pass, tile);
    vfloat share = cut_share(job, &batch);
    vquat *stretches = spare_buffer(&batch, 0); /* the change of P with u, and the u to start at */
    for (size_t k = 1; k < batch.point_count; k++) {
        vfloat span = batch.u[k] - batch.u[k - 1];
        vvec3 slope = vvec3_scale(segment_at(&batch, k), 1 / span);
        stretches[k] =
            (vquat){slope.x, slope.y, slope.z,
                    vfloat_select(span > SHORTEST_STRETCH, batch.u[k - 1], vfloat_all(INFINITY))};
    }
    batch.result[0] = batch.P[0];
    for (size_t i = 1, first = 1; i < batch.point_count; i++) {
        vfloat u = batch.u[i] * share;
        while (first + 1 < batch.point_count && !vint_any(u <= stretches[first + 1].w)) {
            first++;
        }
        vvec3 place = batch.P[0];
        for (size_t k = first; k < batch.point_count && vint_any(u > batch.u[k - 1]); k++) {
            vvec3 on_stretch =
                vvec3_add_scaled(batch.P[k - 1], vquat_vector(stretches[k]), u - stretches[k].w);
            place = vvec3_select(u > stretches[k].w, on_stretch, place);
        }
        batch.result[i] = vvec3_select(share == 1, batch.P[i], place);
    }
    store_result(&batch);
}

/* ---- bend ------------------------------------------------------------------------------------ */

/* An upright strand leans along its frame's x axis, by this fraction of its length. */
#define LEAST_LEAN 1e-3f

void KERNEL(measure_leans)(mane_call *call, const void *user, const mane_tile *tile) {
    (void)call;
    const lean_job *job = user;
    strand_batch batch = open_batch(&job->pass, tile);
    vvec3 lean = {0};
    for (size_t i = 1; i < batch.point_count; i++) {
        vfloat left = 1 - batch.u[i - 1];
        lean = vvec3_add_scaled(lean, segment_at(&batch, i), (left * left) * (left * left));
    }
    lean = vquat_unrotate(load_curve_quats(&batch, job->pass.curves.root_frame), lean);
    vfloat least = LEAST_LEAN * batch.strand_length;
    lean.z = (vfloat){0};
    lean = vvec3_where(vvec3_length(lean) > least, lean);
    lean = vvec3_normalize_or(lean, vvec3_all((vec3){1, 0, 0}));
    memcpy(job->x + tile->position, &lean.x, batch.rows->used * sizeof(float));
    memcpy(job->y + tile->position, &lean.y, batch.rows->used * sizeof(float));
}

LANE_INLINE vquat turn_about(vvec3 axis, vfloat degrees) {
    vsine_cosine half = sincos_turns_lanes(degrees * (1.0f / 720));
    return (vquat){axis.x * half.sin, axis.y * half.sin, axis.z * half.sin, half.cos};
}

LANE_INLINE batch_map start_angle(const bend_job *job, const strand_batch *batch,
                                  const mapped_param *angle, uint32_t stream) {
    batch_map map = start_map(batch, angle);
    map.per_strand *= 1 - random_within(batch, job->seed, stream, job->random);
    return map;
}

/* The lean, carried along a strand without twist, points into the skin wherever the strand lies on
 * it, and still points inwards where the strand hangs free. That is the way that ends turn. */
void KERNEL(bend_strands)(mane_call *call, const void *user, const mane_tile *tile) {
    (void)call;
    const bend_job *job = user;
    strand_batch batch = open_batch(&job->pass, tile);
    batch_map lift = start_angle(job, &batch, &job->lift, STREAM_LIFT);
    batch_map rotate = start_angle(job, &batch, &job->rotate, STREAM_ROTATE);
    batch_map under = start_angle(job, &batch, &job->turn_under, STREAM_TURN_UNDER);
    vvec3 lean = {
        load_curve_floats(&batch, job->lean_x), load_curve_floats(&batch, job->lean_y), {0}};
    strand_frame frame = frame_at_root(&batch, lean);
    vvec3 up = frame.tangent;
    vvec3 lift_axis = vvec3_cross(frame.normal, up);
    vquat turned = vquat_all(QUAT_IDENTITY);
    vfloat angle_so_far = {0};
    vfloat turn_start = amount_lanes(batch.rows, job->turn_start);
    vfloat per_u = 1 / vfloat_max(1 - turn_start, vfloat_all(1e-6f));
    for (size_t i = 1; i < batch.point_count; i++) {
        vvec3 segment = segment_at(&batch, i);
        if (job->turn_under.value != 0) {
            frame = advance_frame(&batch, frame, i - 1);
            vfloat angle =
                map_at(&batch, &under, i) * vfloat_clamp((batch.u[i] - turn_start) * per_u, 0, 1);
            turned = vquat_mul(turned, turn_about(binormal_of(frame), angle - angle_so_far));
            angle_so_far = angle;
            segment = vquat_rotate(turned, segment);
        }
        if (job->lift.value != 0) {
            segment = vquat_rotate(turn_about(lift_axis, map_at(&batch, &lift, i)), segment);
        }
        if (job->rotate.value != 0) {
            segment = vquat_rotate(turn_about(up, map_at(&batch, &rotate, i)), segment);
        }
        batch.result[i] = segment;
    }
    store_directions(&batch);
}

/* ---- smooth ---------------------------------------------------------------------------------- */

/* What is left of a sum from the middle of segment i - 1 to that of segment i: about exp(-x). */
LANE_INLINE vfloat fading(const strand_batch *batch, size_t i, vfloat distance) {
    vfloat x =
        vfloat_min((batch->length[i - 1] + batch->length[i]) * (0.5f / distance), vfloat_all(1e6f));
    return 1 / (1 + x * (1 + x * (0.5f + x * (1.0f / 6))));
}

LANE_INLINE vquat measured_segment(const strand_batch *batch, size_t i) {
    vvec3 segment = segment_at(batch, i);
    return (vquat){segment.x, segment.y, segment.z, batch->length[i]};
}

/* Blends each segment in `result` with the mean of all, weighted by their distance along the
 * strand: a running sum from each end. */
LANE_INLINE void relax_along(const smooth_job *job, const strand_batch *batch) {
    batch_map amount = start_map(batch, &job->amount);
    vfloat distance = vfloat_max(amount_lanes(batch->rows, job->distance), vfloat_all(1e-20f));
    vquat *beyond = spare_buffer(batch, 0);
    vquat sum = {0};
    for (size_t i = batch->point_count; i-- > 1;) {
        beyond[i] = sum;
        sum = vquat_scale(vquat_add(sum, measured_segment(batch, i)), fading(batch, i, distance));
    }
    sum = (vquat){0};
    for (size_t i = 1; i < batch->point_count; i++) {
        sum = vquat_add(vquat_scale(sum, fading(batch, i, distance)), measured_segment(batch, i));
        vquat all = vquat_add(sum, beyond[i]);
        vvec3 mean =
            vvec3_scale(vquat_vector(all), vfloat_where(all.w > 0, batch->length[i] / all.w));
        batch->result[i] =
            vvec3_lerp(batch->result[i], mean, vfloat_clamp(map_at(batch, &amount, i), 0, 1));
    }
}

enum { FLOW_NUMBERS = 3 * FLOW_SAMPLES };

LANE_INLINE void blend_flows(const smooth_job *job, size_t strand, float *restrict out) {
    const patch_links *links = &job->links[strand];
    memset(out, 0, FLOW_NUMBERS * sizeof *out);
    for (size_t k = 0; k < PATCHES_PER_STRAND; k++) {
        const float *flow = (const float *)(job->flows + (size_t)links->patch[k] * FLOW_SAMPLES);
        for (size_t n = 0; n < FLOW_NUMBERS; n++) {
            out[n] += flow[n] * links->weight[k];
        }
    }
}

LANE_INLINE void relax_between(const smooth_job *job, const strand_batch *batch) {
    batch_map amount = start_map(batch, &job->neighbours);
    vec3 flows[LANES][FLOW_SAMPLES];
    for (size_t lane = 0; lane < LANES; lane++) {
        blend_flows(job, batch->curve[lane], (float *)flows[lane]);
    }
    for (size_t i = 1; i < batch->point_count; i++) {
        vfloat place = vfloat_clamp((batch->u[i - 1] + batch->u[i]) * (0.5f * FLOW_SAMPLES) - 0.5f,
                                    0, FLOW_SAMPLES - 1);
        vint sample = vint_from_floats(vfloat_min(place, vfloat_all(FLOW_SAMPLES - 2)));
        vfloat blend = place - vfloat_from_ints(sample);
        vvec3 flow = {0};
        for (size_t lane = 0; lane < LANES; lane++) {
            const vec3 *pair = &flows[lane][sample[lane]];
            vvec3_set_lane(&flow, lane, vec3_lerp(pair[0], pair[1], blend[lane]));
        }
        batch->result[i] = vvec3_lerp(batch->result[i], vvec3_scale(flow, batch->length[i]),
                                      vfloat_clamp(map_at(batch, &amount, i), 0, 1));
    }
}

void KERNEL(smooth_strands)(mane_call *call, const void *user, const mane_tile *tile) {
    (void)call;
    const smooth_job *job = user;
    strand_batch batch = open_batch(&job->pass, tile);
    for (size_t i = 1; i < batch.point_count; i++) {
        batch.result[i] = segment_at(&batch, i);
    }
    if (job->amount.value != 0) {
        relax_along(job, &batch);
    }
    if (job->flows) {
        relax_between(job, &batch);
    }
    if (job->maintain_length) {
        store_directions(&batch);
        return;
    }
    rebuilding strands = start_rebuilding(&batch);
    for (size_t i = 1; i < batch.point_count; i++) {
        change_segment(&strands, i, vvec3_sub(batch.result[i], segment_at(&batch, i)));
    }
    store_result(&batch);
}
