#include "guides.h"

#include "common/strand_batch.h"

/* The k-th guide of each lane's strand. */
typedef struct lane_guide {
    vint first;
    vfloat count, length, weight;
} lane_guide;

LANE_INLINE lane_guide load_guide(const strand_batch *batch, guide_links links,
                                  const guide_table *table, size_t k) {
    lane_guide guide = {0};
    for (size_t lane = 0; lane < LANES; lane++) {
        guide_link link = links.all[batch->curve[lane] * links.per_strand + k];
        guide_row row = table->rows[link.guide];
        guide.first[lane] = row.first;
        guide.count[lane] = row.count;
        guide.length[lane] = row.length;
        guide.weight[lane] = link.weight;
    }
    return guide;
}

/* Adds the guide's weighted sample at the middle of each segment to `sums`. The strand spans the
 * share `reach` of the guide. */
LANE_INLINE void add_samples(const strand_batch *batch, const guide_table *table,
                             const lane_guide *guide, vfloat reach, vquat *sums) {
    vfloat scale = 0.5f * reach * guide->count;
    vfloat last = guide->count - 1;
    for (size_t i = 1; i < batch->point_count; i++) {
        vfloat at = (batch->u[i - 1] + batch->u[i]) * scale - 0.5f;
        at = vfloat_min(vfloat_max(at, vfloat_all(0)), last);
        vint index = vint_from_floats(at);
        vfloat later = (at - vfloat_from_ints(index)) * guide->weight;
        lane_offsets offsets = {(guide->first + index) << 2};
        vquat before =
            vquat_scale(gather_four(&table->samples[0].x, &offsets), guide->weight - later);
        vquat after = vquat_scale(gather_four(&table->samples[1].x, &offsets), later);
        sums[i] = vquat_add(sums[i], vquat_add(before, after));
    }
}

/* Takes up two spare buffers. */
LANE_INLINE vquat *zeroed_sums(const strand_batch *batch) {
    vquat *sums = (vquat *)spare_buffer(batch, 0);
    for (size_t i = 1; i < batch->point_count; i++) {
        sums[i] = (vquat){0};
    }
    return sums;
}

void KERNEL(follow_guides)(void *user, size_t begin, size_t end, uint32_t thread) {
    const follow_job *job = user;
    strand_batch batch = start_batches(&job->pass, begin, end, thread);
    while (next_batch(&batch)) {
        vquat *turns = zeroed_sums(&batch);
        for (size_t k = 0; k < job->links.per_strand; k++) {
            lane_guide guide = load_guide(&batch, job->links, &job->table, k);
            /* A shorter strand lies beside the first part of its guide, and moves as that does. */
            vfloat reach = vfloat_min(batch.strand_length / guide.length, vfloat_all(1));
            add_samples(&batch, &job->table, &guide, reach, turns);
        }
        for (size_t i = 1; i < batch.point_count; i++) {
            vvec3 segment = segment_at(&batch, i);
            vvec3 axis = vquat_vector(turns[i]);
            vvec3 across = vvec3_cross(axis, segment);
            vvec3 change = vvec3_add_scaled(vvec3_cross(axis, across), across, turns[i].w);
            vfloat stretch = vquat_dot(turns[i], turns[i]);
            batch.result[i] =
                job->maintain_length
                    ? vvec3_add_scaled(segment, change, vfloat_where(stretch > 1e-12f, 2 / stretch))
                    : vvec3_add_scaled(vvec3_scale(segment, stretch), change, vfloat_all(2));
        }
        store_segments(&batch);
    }
}

/* Segment i, turned the share `amount` of the way to the unit vector `goal`. */
LANE_INLINE vvec3 combed_segment(const strand_batch *batch, size_t i, vvec3 goal, vfloat amount) {
    vvec3 wanted = vvec3_scale(goal, batch->length[i]);
    return segment_along(batch, i, vvec3_lerp(segment_at(batch, i), wanted, amount));
}

void KERNEL(comb_after_guides)(void *user, size_t begin, size_t end, uint32_t thread) {
    const comb_job *job = user;
    strand_batch batch = start_batches(&job->pass, begin, end, thread);
    while (next_batch(&batch)) {
        vquat *directions = zeroed_sums(&batch);
        vfloat guide_length = {0};
        for (size_t k = 0; k < job->links.per_strand; k++) {
            lane_guide guide = load_guide(&batch, job->links, &job->table, k);
            add_samples(&batch, &job->table, &guide, vfloat_all(1), directions);
            guide_length += guide.length * guide.weight;
        }
        vquat since_rest = vquat_mul(load_curve_quats(&batch, job->pass.curves.root_frame),
                                     load_curve_quats(&batch, job->to_root));
        vfloat growth =
            vfloat_where(batch.strand_length > 0, guide_length / batch.strand_length - 1);
        batch_map amount = start_map(&batch, &job->amount);
        amount.per_strand = vfloat_where(guide_length > 0, amount.per_strand);
        for (size_t i = 1; i < batch.point_count; i++) {
            vvec3 goal = vvec3_normalize_or(vquat_vector(directions[i]), (vvec3){0});
            vfloat share = vfloat_clamp(map_at(&batch, &amount, i), 0, 1);
            batch.result[i] = combed_segment(&batch, i, vquat_rotate(since_rest, goal), share);
            if (!job->maintain_length) {
                batch.result[i] = vvec3_scale(batch.result[i], 1 + growth * share);
            }
        }
        store_segments(&batch);
    }
}

/* The direction without what points into the skin. Where it points straight in, the strand stays
 * upright: the crown of a head. */
LANE_INLINE vvec3 lie_on_skin(const comb_job *job, const strand_batch *batch) {
    const float least_lift = 1e-3f;
    vvec3 direction = vvec3_all(job->direction);
    if (job->part_side) {
        direction = vvec3_add_scaled(direction, vvec3_all(job->spread),
                                     load_curve_floats(batch, job->part_side));
    }
    vvec3 local = vquat_rotate(load_curve_quats(batch, job->to_root), direction);
    vfloat along_skin = vfloat_sqrt(local.x * local.x + local.y * local.y);
    vfloat least = vfloat_max(job->lift * along_skin, vfloat_all(least_lift));
    local.z = vfloat_max(local.z, least);
    return vquat_rotate(load_curve_quats(batch, job->pass.curves.root_frame),
                        vvec3_normalize_or(local, (vvec3){0}));
}

void KERNEL(comb_along_direction)(void *user, size_t begin, size_t end, uint32_t thread) {
    const comb_job *job = user;
    strand_batch batch = start_batches(&job->pass, begin, end, thread);
    while (next_batch(&batch)) {
        vvec3 goal = lie_on_skin(job, &batch);
        batch_map amount = start_map(&batch, &job->amount);
        for (size_t i = 1; i < batch.point_count; i++) {
            vfloat share = vfloat_clamp(map_at(&batch, &amount, i), 0, 1);
            batch.result[i] =
                combed_segment(&batch, i, goal, share * ease_in(batch.u[i], job->bend));
        }
        store_segments(&batch);
    }
}
