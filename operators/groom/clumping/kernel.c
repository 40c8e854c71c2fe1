#include "clumping.h"

#include "strands/results.h"

/* Flatness eases in from the root over this fraction of the length. */
#define FLATTENING_REACH 0.25f

/* Spans overlap by this much in u. Otherwise rounding would put the points of a strand that is
 * spaced like its centre on either side of the spans' ends, and the search would mispredict. */
#define SPAN_OVERLAP 2e-5f

/* Lower bounds on a span's width in u. They limit its slope, and so the error of extrapolating past
 * its end. */
#define SHORTEST_POSITION_SPAN 1e-7f
#define SHORTEST_FRAME_SPAN 1e-3f

/* ---- Centres --------------------------------------------------------------------------------- */

static inline void store_spans(const strand_batch *batch, const clump *clumps, size_t lane_count,
                               const vvec3 *values, float shortest, span *table) {
    for (size_t i = 0; i < spans_between(batch->point_count); i++) {
        size_t next = batch->point_count > 1 ? i + 1 : i;
        vfloat width = vfloat_max(batch->u[next] - batch->u[i], vfloat_all(shortest));
        vvec3 slope = vvec3_scale(vvec3_sub(values[next], values[i]), 1 / width);
        vvec3 origin = vvec3_sub_scaled(values[i], slope, batch->u[i]);
        vquat origins =
            transpose_quads((vquat){origin.x, origin.y, origin.z, batch->u[next] + SPAN_OVERLAP});
        vquat slopes = transpose_quads((vquat){slope.x, slope.y, slope.z, width});
        for (size_t lane = 0; lane < lane_count; lane++) {
            if (i < spans_between(batch->count[lane])) {
                char *to = (char *)&table[clumps[lane].first_span + i];
                quad_store(to, quad_load(quad_of_lane(&origins, lane)));
                quad_store(to + sizeof(quad), quad_load(quad_of_lane(&slopes, lane)));
            }
        }
    }
    for (size_t lane = 0; lane < lane_count; lane++) {
        table[clumps[lane].first_span + spans_between(batch->count[lane]) - 1].end = INFINITY;
    }
}

static inline void tabulate_frames(const strand_batch *batch, const clump_table *table,
                                   const clump *clumps, size_t lane_count) {
    vvec3 axis = {0};
    for (size_t lane = 0; lane < lane_count; lane++) {
        vvec3_set_lane(&axis, lane, (vec3){clumps[lane].axis.x, clumps[lane].axis.y, 0});
    }
    vvec3 *tangents = batch->result;
    vvec3 *axes = spare_buffer(batch, 0);
    strand_frame frame = frame_at_root(batch, axis);
    tangents[0] = axes[0] = axis;
    for (size_t i = 0; i < batch->point_count; i++) {
        frame = advance_frame(batch, frame, i);
        tangents[i] = frame.tangent;
        axes[i] = frame.normal;
    }
    store_spans(batch, clumps, lane_count, tangents, SHORTEST_FRAME_SPAN, table->tangents);
    store_spans(batch, clumps, lane_count, axes, SHORTEST_FRAME_SPAN, table->axes);
}

void KERNEL(tabulate_centres)(mane_call *call, const void *user, const mane_tile *tile) {
    (void)call;
    const centres_job *job = user;
    strand_batch batch = open_batch(&job->pass, tile);
    clump *clumps = job->table.clumps + tile->position;
    size_t lane_count = batch.rows->used;
    for (size_t lane = 0; lane < lane_count; lane++) {
        clumps[lane].length = batch.strand_length[lane];
    }
    store_spans(&batch, clumps, lane_count, batch.P, SHORTEST_POSITION_SPAN, job->table.positions);
    if (job->table.axes) {
        tabulate_frames(&batch, &job->table, clumps, lane_count);
    }
}

/* ---- Strands --------------------------------------------------------------------------------- */

/* The clump and the amounts of each lane's strand. */
typedef struct lane_clumps {
    batch_map weight;
    vfloat flatness, twist, length;
    vint index;
    vfloat attraction, opposing_attraction, base_attraction, tip_attraction;
    vfloat skew; /* 1 / bias - 2 */
} lane_clumps;

LANE_INLINE lane_clumps load_clumps(const strands_job *job, const strand_batch *batch) {
    vint index = load_row_ints(batch->rows, job->clump_of);
    size_t at[LANES];
    EACH_LANE
    for (size_t lane = 0; lane < LANES; lane++) {
        at[lane] = (size_t)(index[lane] - NO_CLUMP) * (sizeof(clump) / sizeof(float));
    }
    vfloat settings[4];
    gather_quads(&job->table.clumps[NO_CLUMP].weight, at, settings);
    batch_map weight = start_map(batch, &job->weight);
    weight.per_strand *=
        settings[0] * (1 - random_within(batch, job->seed, STREAM_WEIGHT, job->weight_random));
    const mane_tile_rows *rows = batch->rows;
    return (lane_clumps){weight,
                         amount_lanes(rows, job->flatness) * settings[1],
                         amount_lanes(rows, job->twist) * settings[2],
                         settings[3],
                         index,
                         amount_lanes(rows, job->attraction),
                         amount_lanes(rows, job->opposing_attraction),
                         amount_lanes(rows, job->base_attraction),
                         amount_lanes(rows, job->tip_attraction),
                         1 / vfloat_clamp(amount_lanes(rows, job->bias), 1e-3f, 1 - 1e-3f) - 2};
}

/* A centre is searched linearly, in step with its strands. Neighbouring strands mostly share a few
 * centres, and then each of those is searched once for all its lanes. Both ways give the same bits.
 */

LANE_INLINE void sample_for_lanes(const span *at, vfloat u, vint among, vquat *values) {
    values->x = vfloat_select(among, at->origin.x + at->slope.x * u, values->x);
    values->y = vfloat_select(among, at->origin.y + at->slope.y * u, values->y);
    values->z = vfloat_select(among, at->origin.z + at->slope.z * u, values->z);
}

LANE_INLINE void sample_shared_centre(const clump_table table, const strand_batch *batch,
                                      const span *first, vint among, bool shaped) {
    const vfloat *shares = batch->u;
    vquat *positions = spare_buffer(batch, POSITIONS);
    vquat *tangents = spare_buffer(batch, TANGENTS);
    vquat *axes = spare_buffer(batch, AXES);
    uint32_t all = vint_bits(among);
    for (size_t i = 1, count = batch->point_count; i < count; i++) {
        vfloat u = shares[i];
        while ((lanes_above(u, vfloat_all(first->end)) & all) == all) {
            first++;
        }
        vint left = among;
        for (const span *at = first;; at++) {
            sample_for_lanes(at, u, left, &positions[i]);
            if (shaped) {
                sample_for_lanes(table.tangents + (at - table.positions), u, left, &tangents[i]);
                sample_for_lanes(table.axes + (at - table.positions), u, left, &axes[i]);
            }
            if (!(lanes_above(u, vfloat_all(at->end)) & all)) {
                break;
            }
            left &= u > at->end;
        }
    }
}

LANE_INLINE void sample_for_lane(const span *at, float u, vquat *values, size_t lane) {
    const char *bytes = (const char *)at;
    quad_store(quad_of_lane(values, lane), quad_load(bytes) + quad_load(bytes + sizeof(quad)) * u);
}

LANE_INLINE void sample_lane_by_lane(const clump_table table, const strand_batch *batch, vint index,
                                     bool shaped) {
    const vfloat *shares = batch->u;
    size_t count = batch->point_count;
    vquat *positions = spare_buffer(batch, POSITIONS);
    vquat *tangents = spare_buffer(batch, TANGENTS);
    vquat *axes = spare_buffer(batch, AXES);
    for (size_t lane = 0; lane < LANES; lane++) {
        const span *at = table.positions + table.clumps[index[lane]].first_span;
#pragma GCC unroll 2
        for (size_t i = 1; i < count; i++) {
            float u = shares[i][lane];
            while (u > at->end) {
                at++;
            }
            sample_for_lane(at, u, &positions[i], lane);
            if (shaped) {
                sample_for_lane(table.tangents + (at - table.positions), u, &tangents[i], lane);
                sample_for_lane(table.axes + (at - table.positions), u, &axes[i], lane);
            }
        }
    }
    for (size_t buffer = 0; buffer < (shaped ? STRAND_BUFFERS : 1); buffer++) {
        vquat *values = spare_buffer(batch, buffer);
        for (size_t i = 1; i < count; i++) {
            values[i] = transpose_quads(values[i]);
        }
    }
}

/* Samples each lane's centre at its strand's values of u. */
LANE_INLINE void sample_centres(const strands_job *job, const strand_batch *batch, vint index,
                                bool shaped) {
    int32_t centres[LANES / 2];
    size_t count = 0;
    uint32_t left = ALL_LANES;
    for (; left && count < MANE_COUNT(centres); count++) {
        centres[count] = index[__builtin_ctz(left)];
        left &= ~vint_bits(index == centres[count]);
    }
    if (left || batch->rows->shortest < batch->point_count) {
        sample_lane_by_lane(job->table, batch, index, shaped);
        return;
    }
    for (size_t k = 0; k < count; k++) {
        const span *first = job->table.positions + job->table.clumps[centres[k]].first_span;
        sample_shared_centre(job->table, batch, first, index == centres[k], shaped);
    }
}

LANE_INLINE vvec3 sampled(const strand_batch *batch, size_t buffer, size_t i) {
    return vquat_vector(((const vquat *)spare_buffer(batch, buffer))[i]);
}

/* The factor of the attraction along the strand, through Schlick's bias function. */
LANE_INLINE vfloat profile_at(const strands_job *job, const lane_clumps *lanes, vfloat u) {
    vfloat biased =
        is_all(job->bias, 0.5f) ? u : u / (lanes->skew * vfloat_max(1 - u, vfloat_all(0)) + 1);
    return lanes->base_attraction + (lanes->tip_attraction - lanes->base_attraction) * biased;
}

/* Replaces the sampled tangents with vectors across the flattening axis, and makes that axis square
 * to both. Each gets 1 / length² as its w, in a loop of its own so that the divisions pipeline. */
LANE_INLINE void square_axes(const strand_batch *batch) {
    vquat *tangents = spare_buffer(batch, TANGENTS);
    vquat *axes = spare_buffer(batch, AXES);
    size_t count = batch->point_count;
    for (size_t i = 1; i < count; i++) {
        vvec3 tangent = vquat_vector(tangents[i]);
        vvec3 across = vvec3_cross(tangent, vquat_vector(axes[i]));
        vvec3 axis = vvec3_cross(across, tangent);
        tangents[i] = (vquat){across.x, across.y, across.z, vvec3_dot(across, across)};
        axes[i] = (vquat){axis.x, axis.y, axis.z, vvec3_dot(axis, axis)};
    }
    for (size_t i = 1; i < count; i++) {
        vint exists = axes[i].w > TINY_SQUARED;
        tangents[i].w = vfloat_where(exists, 1 / tangents[i].w);
        axes[i].w = vfloat_where(exists, 1 / axes[i].w);
    }
}

/* The displacement of a point at `offset` from its centre, when the cross-section is shaped by
 * flatness, opposing attraction or twist. */
LANE_INLINE vvec3 shaped_shift(const strands_job *job, const strand_batch *batch,
                               const lane_clumps *lanes, size_t i, vvec3 offset, vfloat weight) {
    vfloat u = batch->u[i];
    vquat across = ((const vquat *)spare_buffer(batch, TANGENTS))[i];
    vquat axis = ((const vquat *)spare_buffer(batch, AXES))[i];

    vfloat pull = weight * profile_at(job, lanes, u);
    vfloat kept = 1 - pull * lanes->attraction;
    vfloat x = vvec3_dot(offset, vquat_vector(axis)) * axis.w;
    vfloat y = vvec3_dot(offset, vquat_vector(across)) * across.w;
    vfloat new_x = x * kept * (1 - weight * lanes->flatness * ease_in(u, FLATTENING_REACH));
    vfloat new_y = y * (1 - pull * lanes->opposing_attraction);
    if (!is_all(job->twist, 0)) {
        vsine_cosine turn = sincos_turns_lanes(weight * lanes->twist * u);
        vfloat y_to_x = vfloat_select(axis.w > 0, vfloat_sqrt(axis.w / across.w), vfloat_all(1));
        vfloat turned_x = new_x * turn.cos - new_y * turn.sin * y_to_x;
        new_y = new_x * turn.sin / y_to_x + new_y * turn.cos;
        new_x = turned_x;
    }

    vvec3 shift = vvec3_scale(offset, kept - 1);
    shift = vvec3_add_scaled(shift, vquat_vector(axis), new_x - x * kept);
    return vvec3_add_scaled(shift, vquat_vector(across), new_y - y * kept);
}

LANE_INLINE void attract(const strands_job *job, const strand_batch *batch,
                         const lane_clumps *lanes, bool shaped) {
    sample_centres(job, batch, lanes->index, shaped);
    if (shaped) {
        square_axes(batch);
    }
    for (size_t i = 1; i < batch->point_count; i++) {
        vvec3 offset = vvec3_sub(batch->P[i], sampled(batch, POSITIONS, i));
        vfloat weight = map_at(batch, &lanes->weight, i);
        batch->result[i] = shaped
                               ? shaped_shift(job, batch, lanes, i, offset, weight)
                               : vvec3_scale(offset, weight * profile_at(job, lanes, batch->u[i]) *
                                                         -lanes->attraction);
    }
}

/* The direction in which a strand continues past its centre's tip: its own, blended towards the
 * centre's by the pull. The last clumped segment still converges on the centre, so extending that
 * would cross to the other side. */
LANE_INLINE vvec3 onward_heading(const strand_batch *batch, const lane_clumps *lanes) {
    vvec3 heading = {0};
    vint found = {0};
    for (size_t i = batch->point_count; i-- > 2 && vint_any(~found);) {
        vvec3 own = vvec3_normalize_or(segment_at(batch, i), (vvec3){0});
        vvec3 centre = vvec3_normalize_or(
            vvec3_sub(sampled(batch, POSITIONS, i), sampled(batch, POSITIONS, i - 1)), own);
        vfloat pull = map_at(batch, &lanes->weight, i) * lanes->tip_attraction * lanes->attraction;
        vvec3 blend = vvec3_add_scaled(own, vvec3_sub(centre, own), vfloat_clamp(pull, 0, 1));
        vint is_last = ~found & (batch->length[i] > 0);
        heading = vvec3_select(is_last, vvec3_normalize_or(blend, own), heading);
        found |= is_last;
    }
    return heading;
}

/* Trims a lane's strand to the fraction `share` of its length by sliding its points along it.
 * Scaling about the root would push a strand that hugs the skin through it. */
static void trim_lane(const strand_batch *batch, size_t lane, float share) {
    vvec3 *trimmed = batch->result;
    size_t count = batch->count[lane];
    vec3 previous = vvec3_lane(&batch->P[0], lane);
    vec3 reached = previous;
    for (size_t i = 1, next = 1; i < count; i++) {
        float u = batch->u[i][lane] * share;
        while (next + 1 < count && batch->u[next][lane] < u) {
            next++;
        }
        float before = batch->u[next - 1][lane];
        float blend = clamp_float((u - before) / (batch->u[next][lane] - before), 0, 1);
        vec3 point = vec3_lerp(vvec3_lane(&batch->P[next - 1], lane),
                               vvec3_lane(&batch->P[next], lane), blend);
        /* A chord is shorter than its arc, so take only its direction. */
        vec3 direction = vec3_normalize_or(vec3_sub(point, previous), (vec3){0, 0, 0});
        reached = vec3_add_scaled(reached, direction, batch->length[i][lane] * share);
        vvec3_set_lane(&trimmed[i], lane, reached);
        previous = point;
    }
    for (size_t i = 1; i <= batch->point_count; i++) {
        vvec3_set_lane(&batch->P[i], lane, i < count ? vvec3_lane(&trimmed[i], lane) : reached);
    }
}

static void conform_lengths(const strands_job *job, strand_batch *batch, const lane_clumps *lanes) {
    vfloat excess = 1 - lanes->length / batch->strand_length;
    vint longer = excess > 0;
    if (job->obey_weight) {
        vfloat mean_weight = {0};
        for (size_t i = 1; i < batch->point_count; i++) {
            mean_weight += map_at(batch, &lanes->weight, i) * (batch->u[i] - batch->u[i - 1]);
        }
        excess *= vfloat_clamp(mean_weight, 0, 1);
    }
    for (size_t lane = 0; lane < LANES; lane++) {
        if (longer[lane] && excess[lane] > 0) {
            trim_lane(batch, lane, 1 - excess[lane]);
        }
    }
    measure_batch(batch);
}

void KERNEL(clump_strands)(mane_call *call, const void *user, const mane_tile *tile) {
    (void)call;
    /* A local copy tells the compiler that no store aliases the settings. */
    const strands_job settings = *(const strands_job *)user;
    const strands_job *job = &settings;
    strand_batch batch = open_batch(&job->pass, tile);
    lane_clumps lanes = load_clumps(job, &batch);
    if (job->conform) {
        conform_lengths(job, &batch, &lanes);
    }
    if (job->table.axes) {
        attract(job, &batch, &lanes, true);
    } else {
        attract(job, &batch, &lanes, false);
    }
    store_shifted_onward(&batch, job->maintain_length, onward_heading(&batch, &lanes));
}
