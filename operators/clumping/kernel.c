#include "clumping.h"

#include "common/random.h"
#include "common/strand_batch.h"

/* A flat clump grows out of its round patch of roots over this share of its length. */
#define FLATTENING_REACH 0.25f

/* A point this little outside a span is not worth looking for the next. */
#define U_TOLERANCE 2e-5f

/* ---- Centres --------------------------------------------------------------------------------- */

static inline void store_knots(const strand_batch *batch, const clump *clumps, size_t lane_count,
                               const vvec3 *values, knot *table) {
    for (size_t lane = 0; lane < lane_count; lane++) {
        knot *knots = table + clumps[lane].first_knot;
        size_t last = batch->count[lane] > 1 ? batch->count[lane] - 1 : 0;
        for (size_t i = 0; i <= last; i++) {
            knots[i] = (knot){vvec3_lane(&values[i], lane), batch->u[i][lane]};
        }
        knots[clumps[lane].span_count] = knots[last];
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
    store_knots(batch, clumps, lane_count, tangents, table->tangents);
    store_knots(batch, clumps, lane_count, axes, table->axes);
}

void KERNEL(tabulate_centres)(void *user, size_t begin, size_t end, uint32_t thread) {
    const centres_job *job = user;
    strand_batch batch = start_batches(&job->pass, begin, end, thread);
    while (next_batch(&batch)) {
        clump *clumps = job->table.clumps + batch.first;
        size_t lane_count = end - batch.first < LANES ? end - batch.first : LANES;
        for (size_t lane = 0; lane < lane_count; lane++) {
            clumps[lane].length = batch.strand_length[lane];
        }
        store_knots(&batch, clumps, lane_count, batch.P, job->table.positions);
        if (job->table.axes) {
            tabulate_frames(&batch, &job->table, clumps, lane_count);
        }
    }
}

/* ---- Fibres ---------------------------------------------------------------------------------- */

/* The clump of each lane's fibre. */
typedef struct lane_clumps {
    vint first_knot, last_span;
    vfloat span_count, flatness, twist, length;
    batch_map weight;
} lane_clumps;

static inline lane_clumps load_clumps(const fibres_job *job, const strand_batch *batch) {
    lane_clumps lanes = {.weight = start_map(batch, &job->weight)};
    vfloat weight = {0};
    for (size_t lane = 0; lane < LANES; lane++) {
        size_t fibre = batch->curve[lane];
        const clump *own = &job->table.clumps[job->clump_of[fibre]];
        lanes.first_knot[lane] = own->first_knot;
        lanes.last_span[lane] = own->span_count - 1;
        lanes.flatness[lane] = own->flatness;
        lanes.twist[lane] = own->twist;
        lanes.length[lane] = own->length;
        weight[lane] = own->weight;
        if (job->weight_random > 0) {
            int32_t id = curve_id(&job->pass.curves, fibre);
            weight[lane] *= 1 - job->weight_random * random_unit(job->seed, id, STREAM_WEIGHT);
        }
    }
    lanes.span_count = vfloat_from_ints(lanes.last_span + 1);
    lanes.weight.per_strand *= weight;
    return lanes;
}

/* The place at some u on each lane's centre. */
typedef struct centre_place {
    lane_offsets knots;
    vfloat blend; /* from that knot to the next */
    vvec3 position;
} centre_place;

/* Guesses the span as if the centre were evenly spaced, which it nearly always is, and otherwise
 * walks from there. `error` remembers by how many spans the last guess was off. */
LANE_INLINE void find_place(const knot *positions, const lane_clumps *lanes, vfloat u, vint *error,
                            centre_place *place) {
    vint guess = vint_from_floats(vfloat_clamp(u, 0, 1) * lanes->span_count);
    vint span = guess + *error;
    span = vint_select(span > lanes->last_span, lanes->last_span, span & (span > 0));
    vint start = span;
    for (;;) {
        place->knots.all = (lanes->first_knot + span) << 2;
        vquat a = gather_four(&positions[0].value.x, &place->knots);
        vquat b = gather_four(&positions[1].value.x, &place->knots);
        vint back = (u < a.w - U_TOLERANCE) & (span > 0);
        vint on = (u > b.w + U_TOLERANCE) & (span < lanes->last_span);
        if (!vint_any(back | on)) {
            place->blend = vfloat_clamp((u - a.w) / (b.w - a.w), 0, 1);
            place->position = vvec3_lerp(vquat_vector(a), vquat_vector(b), place->blend);
            break;
        }
        span += back - on; /* a mask is -1 */
        *error += span - start;
        start = span;
    }
}

LANE_INLINE vvec3 value_at(const knot *knots, const centre_place *place) {
    return vvec3_lerp(vquat_vector(gather_four(&knots[0].value.x, &place->knots)),
                      vquat_vector(gather_four(&knots[1].value.x, &place->knots)), place->blend);
}

/* The factor of the attraction along the fibre, through Schlick's bias function. */
LANE_INLINE vfloat profile_at(const fibres_job *job, vfloat u) {
    float skew = 1 / clamp_float(job->attraction_bias, 1e-3f, 1 - 1e-3f) - 2;
    vfloat biased = skew == 0 ? u : u / (skew * vfloat_max(1 - u, vfloat_all(0)) + 1);
    return job->base_attraction + (job->tip_attraction - job->base_attraction) * biased;
}

/* The shift of a point at `offset` from its centre, when the two directions across the clump
 * are treated differently or turn about it. */
LANE_INLINE vvec3 shaped_shift(const fibres_job *job, const lane_clumps *lanes,
                               const centre_place *place, vvec3 offset, vfloat u, vfloat weight) {
    vvec3 tangent = vvec3_normalize_or(value_at(job->table.tangents, place), (vvec3){0});
    vvec3 across =
        vvec3_normalize_or(vvec3_cross(tangent, value_at(job->table.axes, place)), (vvec3){0});
    vvec3 axis = vvec3_cross(across, tangent);

    vfloat pull = weight * profile_at(job, u);
    vfloat kept = 1 - pull * job->attraction;
    vfloat x = vvec3_dot(offset, axis);
    vfloat y = vvec3_dot(offset, across);
    vfloat new_x = x * kept * (1 - weight * lanes->flatness * ease_in(u, FLATTENING_REACH));
    vfloat new_y = y * (1 - pull * job->opposing_attraction);
    vsine_cosine turn = sincos_turns_lanes(weight * lanes->twist * u);

    vvec3 shift = vvec3_scale(offset, kept - 1);
    shift = vvec3_add_scaled(shift, axis, (new_x * turn.cos - new_y * turn.sin) - x * kept);
    return vvec3_add_scaled(shift, across, (new_x * turn.sin + new_y * turn.cos) - y * kept);
}

LANE_INLINE void attract(const fibres_job *job, const strand_batch *batch, const lane_clumps *lanes,
                         bool shaped) {
    vint error = {0};
    for (size_t i = 1; i < batch->point_count; i++) {
        vfloat u = batch->u[i];
        centre_place place;
        find_place(job->table.positions, lanes, u, &error, &place);
        vvec3 offset = vvec3_sub(batch->P[i], place.position);
        vfloat weight = map_at(batch, &lanes->weight, i);
        batch->result[i] =
            shaped ? shaped_shift(job, lanes, &place, offset, u, weight)
                   : vvec3_scale(offset, weight * profile_at(job, u) * -job->attraction);
    }
}

/* Cuts a lane's fibre down to a share of its length. Its points slide along it, where scaling
 * would take a fibre that hugs the skin through it. */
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
        /* Chords cut corners, so only their directions are taken. */
        vec3 direction = vec3_normalize_or(vec3_sub(point, previous), (vec3){0, 0, 0});
        reached = vec3_add_scaled(reached, direction, batch->length[i][lane] * share);
        vvec3_set_lane(&trimmed[i], lane, reached);
        previous = point;
    }
    for (size_t i = 1; i <= batch->point_count; i++) {
        vvec3_set_lane(&batch->P[i], lane, i < count ? vvec3_lane(&trimmed[i], lane) : reached);
    }
}

static void conform_lengths(const fibres_job *job, strand_batch *batch, const lane_clumps *lanes) {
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

void KERNEL(clump_fibres)(void *user, size_t begin, size_t end, uint32_t thread) {
    const fibres_job *job = user;
    strand_batch batch = start_batches(&job->pass, begin, end, thread);
    while (next_batch(&batch)) {
        lane_clumps lanes = load_clumps(job, &batch);
        if (job->conform) {
            conform_lengths(job, &batch, &lanes);
        }
        if (job->table.axes) {
            attract(job, &batch, &lanes, true);
        } else {
            attract(job, &batch, &lanes, false);
        }
        store_shifted(&batch, job->maintain_length);
    }
}
