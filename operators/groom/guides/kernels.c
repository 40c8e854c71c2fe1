#include "guides.h"

#include "strands/results.h"

/* The default, for which the loops over links are unrolled. */
#define USUAL_GUIDES_PER_STRAND 3

/* Hair that is spaced like its guides has each segment's middle on a sample. Within this fraction
 * of a step that counts as past it, or rounding would put lanes on either side. */
#define SAMPLE_OVERLAP 0x1p-12f

/* Where the middle of a segment lies in a row. */
typedef struct row_place {
    vint sample; /* the one before it, counted through all rows */
    vfloat blend;
} row_place;

LANE_INLINE const guide_link *links_of_lane(const strand_batch *batch, guide_links links,
                                            size_t lane) {
    return links.all + batch->curve[lane] * links.per_strand;
}

LANE_INLINE vfloat blend_lengths(const strand_batch *batch, guide_links links,
                                 const float *lengths) {
    vfloat blended = {0};
    for (size_t lane = 0; lane < LANES; lane++) {
        const guide_link *link = links_of_lane(batch, links, lane);
        float sum = 0;
#pragma GCC unroll 3
        for (size_t k = 0; k < links.per_strand; k++) {
            sum += lengths[link[k].guide] * link[k].weight;
        }
        blended[lane] = sum;
    }
    return blended;
}

/* A strand covers the first fraction `reach` of its guides' length. Its row starts at `rows`. */
LANE_INLINE void place_segments(const strand_batch *batch, const guide_table *table, vfloat reach,
                                vint rows, row_place *places) {
    float sample_count = (float)table->sample_count;
    vfloat scale = 0.5f * sample_count * reach;
    const vfloat *u = batch->u;
    for (size_t i = 1, count = batch->point_count; i < count; i++) {
        vfloat at = vfloat_clamp((u[i - 1] + u[i]) * scale - 0.5f, 0, sample_count - 1);
        vint sample = vint_from_floats(at + SAMPLE_OVERLAP);
        places[i] = (row_place){rows + sample, at - vfloat_from_ints(sample)};
    }
}

LANE_INLINE const vfloat *row_of(const guide_table *table, guide_link link) {
    return (const vfloat *)(table->rows + link.guide * (ptrdiff_t)table->row_size);
}

LANE_INLINE void blend_rows(const guide_table *table, const guide_link *link, size_t link_count,
                            vfloat *blended) {
    const vfloat *rows[MAX_GUIDES_PER_STRAND] = {row_of(table, link[0])};
    float weights[MAX_GUIDES_PER_STRAND] = {link[0].weight};
#pragma GCC unroll 2
    for (size_t k = 1; k < link_count; k++) {
        rows[k] = row_of(table, link[k]);
        weights[k] = link[k].weight;
    }
    for (size_t i = 0; i < table->row_size / QUADS_PER_VECTOR; i++) {
        vfloat sum = rows[0][i] * weights[0];
#pragma GCC unroll 2
        for (size_t k = 1; k < link_count; k++) {
            sum += rows[k][i] * weights[k];
        }
        blended[i] = sum;
    }
}

LANE_INLINE vquat gather_samples(const quat *rows, const vint *samples) {
    const uint32_t *numbers = (const uint32_t *)samples;
    size_t at[LANES];
    EACH_LANE
    for (size_t lane = 0; lane < LANES; lane++) {
        at[lane] = 4 * (size_t)numbers[lane];
    }
    vfloat parts[4];
    gather_quads(&rows->x, at, parts);
    return (vquat){parts[0], parts[1], parts[2], parts[3]};
}

/* `rows` has one for each lane. A segment mostly starts from a sample that the one before has read.
 */
LANE_INLINE void sample_rows(const quat *rows, const row_place *places, size_t point_count,
                             vquat *samples) {
    vint previous = vint_all(-2);
    vquat a = {0};
    vquat b = {0};
    for (size_t i = 1; i < point_count; i++) {
        vint sample = places[i].sample;
        a = vint_any(sample - previous > 1) ? gather_samples(rows, &places[i].sample)
                                            : vquat_select(sample == previous, a, b);
        b = gather_samples(rows + 1, &places[i].sample);
        previous = sample;
        vfloat blend = places[i].blend;
        samples[i] = (vquat){vfloat_lerp(a.x, b.x, blend), vfloat_lerp(a.y, b.y, blend),
                             vfloat_lerp(a.z, b.z, blend), vfloat_lerp(a.w, b.w, blend)};
    }
}

/* Returns a row for each lane, in the batch's memory. */
LANE_INLINE const quat *blend_lane_rows(const strand_batch *batch, guide_links links,
                                        const guide_table *table) {
    quat *rows = batch->memory;
    for (size_t lane = 0; lane < LANES; lane++) {
        blend_rows(table, links_of_lane(batch, links, lane), links.per_strand,
                   (vfloat *)(rows + lane * table->row_size));
    }
    return rows;
}

/* Each lane's only guide, counted from NO_GUIDE. */
LANE_INLINE vint sole_guides(const strand_batch *batch, guide_links links) {
    vint guides = {0};
    for (size_t lane = 0; lane < LANES; lane++) {
        guides[lane] = links_of_lane(batch, links, lane)->guide - NO_GUIDE;
    }
    return guides;
}

/* With one guide there is nothing to blend, and a strand reads the table itself. */
LANE_INLINE vfloat blend_linked(const strand_batch *batch, guide_links links, guide_table table,
                                bool by_length, vquat *samples) {
    prefetch_coming_items(batch->rows, links.per_strand * sizeof(guide_link), links.all);
    vfloat length = blend_lengths(batch, links, table.lengths);
    vfloat whole = vfloat_all(1);
    bool in_place = links.per_strand == 1 && table.has_small_indices;
    vint rows = in_place ? sole_guides(batch, links) : lane_numbers();
    row_place *places = spare_buffer(batch, 1);
    place_segments(batch, &table,
                   by_length ? vfloat_min(batch->strand_length / length, whole) : whole,
                   rows * (int32_t)table.row_size, places);
    sample_rows(in_place ? table.rows - table.row_size : blend_lane_rows(batch, links, &table),
                places, batch->point_count, samples);
    return length;
}

/* Stores in `samples[i]` the guides' blended sample for segment i, and returns their blended
 * length. With `by_length` a shorter strand covers only its own length of the guides; otherwise it
 * is stretched over their whole length. */
static inline vfloat blend_guides(const strand_batch *batch, guide_links links,
                                  const guide_table *table, bool by_length, vquat *samples) {
    if (links.per_strand == USUAL_GUIDES_PER_STRAND) {
        guide_links usual = {links.all, USUAL_GUIDES_PER_STRAND};
        return blend_linked(batch, usual, *table, by_length, samples);
    }
    return blend_linked(batch, links, *table, by_length, samples);
}

/* For a quaternion q that need not be unit: (rotate(q, v) - v) * |q|² / 2. */
LANE_INLINE vvec3 half_change(vquat turn, vvec3 v) {
    vvec3 across = vvec3_cross(vquat_vector(turn), v);
    return vvec3_add_scaled(vvec3_cross(vquat_vector(turn), across), across, turn.w);
}

/* The divisions have a loop of their own, so that they pipeline. */
LANE_INLINE void turn_segments(const strand_batch *batch, const vquat *turns) {
    size_t point_count = batch->point_count;
    vfloat *scales = batch->u;
    for (size_t i = 1; i < point_count; i++) {
        scales[i] = 2 / vfloat_max(vquat_dot(turns[i], turns[i]), vfloat_all(1e-12f));
    }
    rebuilding strands = start_rebuilding(batch);
    for (size_t i = 1; i < point_count; i++) {
        change_segment(&strands, i,
                       vvec3_scale(half_change(turns[i], segment_at(batch, i)), scales[i]));
    }
    store_result(batch);
}

LANE_INLINE void turn_and_stretch_segments(const strand_batch *batch, const vquat *turns) {
    rebuilding strands = start_rebuilding(batch);
    for (size_t i = 1; i < batch->point_count; i++) {
        vquat turn = turns[i];
        vvec3 segment = segment_at(batch, i);
        vvec3 half = half_change(turn, segment);
        change_segment(&strands, i,
                       vvec3_add_scaled(vvec3_add(half, half), segment, vquat_dot(turn, turn) - 1));
    }
    store_result(batch);
}

void KERNEL(follow_guides)(mane_call *call, const void *user, const mane_tile *tile) {
    (void)call;
    const follow_job *job = user;
    strand_batch batch = open_batch(&job->pass, tile);
    vquat *turns = spare_buffer(&batch, 0);
    blend_guides(&batch, job->links, &job->table, true, turns);
    if (job->maintain_length) {
        turn_segments(&batch, turns);
    } else {
        turn_and_stretch_segments(&batch, turns);
    }
}

/* The direction of segment i, rotated the fraction `amount` of the way to the unit vector
 * `goal`. */
LANE_INLINE vvec3 combed_segment(const strand_batch *batch, size_t i, vvec3 goal, vfloat amount) {
    vvec3 wanted = vvec3_scale(goal, batch->length[i]);
    return vvec3_lerp(segment_at(batch, i), wanted, amount);
}

void KERNEL(comb_after_guides)(mane_call *call, const void *user, const mane_tile *tile) {
    (void)call;
    const comb_job *job = user;
    strand_batch batch = open_batch(&job->pass, tile);
    vquat *directions = spare_buffer(&batch, 0);
    vfloat guide_length = blend_guides(&batch, job->links, &job->table, false, directions);
    vquat since_rest = vquat_mul(load_curve_quats(&batch, job->pass.curves.root_frame),
                                 load_curve_quats(&batch, job->to_root));
    vfloat growth = vfloat_where(batch.strand_length > 0, guide_length / batch.strand_length - 1);
    batch_map amount = start_map(&batch, &job->amount);
    amount.per_strand = vfloat_where(guide_length > 0, amount.per_strand);
    for (size_t i = 1; i < batch.point_count; i++) {
        vvec3 goal = vvec3_normalize_or(vquat_vector(directions[i]), (vvec3){0});
        vfloat share = vfloat_clamp(map_at(&batch, &amount, i), 0, 1);
        batch.result[i] = combed_segment(&batch, i, vquat_rotate(since_rest, goal), share);
        if (!job->maintain_length) {
            batch.length[i] *= 1 + growth * share;
        }
    }
    store_directions(&batch);
}

/* Removes the component of the direction that points into the skin. Where it points straight in, as
 * at the crown of a head, the strand stays upright. */
LANE_INLINE vvec3 lie_on_skin(const comb_job *job, const strand_batch *batch) {
    const float least_lift = 1e-3f;
    vvec3 direction = vvec3_all(job->direction);
    if (job->part_side) {
        direction = vvec3_add_scaled(
            direction,
            vvec3_scale(vvec3_all(job->part_normal), amount_lanes(batch->rows, job->part_spread)),
            load_curve_floats(batch, job->part_side));
    }
    vvec3 local = vquat_rotate(load_curve_quats(batch, job->to_root), direction);
    vfloat along_skin = vfloat_sqrt(local.x * local.x + local.y * local.y);
    vfloat least =
        vfloat_max(amount_lanes(batch->rows, job->lift) * along_skin, vfloat_all(least_lift));
    local.z = vfloat_max(local.z, least);
    return vquat_rotate(load_curve_quats(batch, job->pass.curves.root_frame),
                        vvec3_normalize_or(local, (vvec3){0}));
}

void KERNEL(comb_along_direction)(mane_call *call, const void *user, const mane_tile *tile) {
    (void)call;
    const comb_job *job = user;
    strand_batch batch = open_batch(&job->pass, tile);
    vvec3 goal = lie_on_skin(job, &batch);
    vfloat easing = easing_rate(batch.rows, job->bend);
    batch_map amount = start_map(&batch, &job->amount);
    for (size_t i = 1; i < batch.point_count; i++) {
        vfloat share = vfloat_clamp(map_at(&batch, &amount, i), 0, 1);
        batch.result[i] = combed_segment(&batch, i, goal, share * ease_in_at(batch.u[i], easing));
    }
    store_directions(&batch);
}
