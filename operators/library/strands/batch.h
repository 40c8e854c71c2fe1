/* Kernels over strands, one strand in each SIMD lane:
 *
 *     strand_batch batch = start_batches(&job->pass, begin, end, thread);
 *     while (next_batch(&batch)) {
 *         for (size_t i = 1; i < batch.point_count; i++) {
 *             batch.result[i] = ...;
 *         }
 *         store_directions(&batch);    see strands/results.h
 *     }
 *
 * A batch is transposed into buffers that stay in the first-level cache, so however many loops a
 * kernel has, the strands cross main memory once in each direction.
 *
 * Strands with fewer points than the batch repeat their tip, and lanes beyond the last strand
 * repeat that strand, so a kernel needs no masks. It must cope with segments of no length. */
#ifndef MANE_STRANDS_BATCH_H
#define MANE_STRANDS_BATCH_H

#include "math/random.h"
#include "simd/lanes_transpose.h"
#include "strands/maps.h"
#include "strands/strands.h"

#define CACHE_LINE 64

typedef struct strand_batch {
    vfloat strand_length;
    const strand_pass *pass;
    size_t first, next, end; /* positions in the pass */
    size_t curve[LANES];
    size_t start[LANES], count[LANES]; /* of each strand's points */
    size_t first_float[LANES];
    size_t point_count, shared_count; /* the most and the fewest of any lane */

    vvec3 *P;       /* with the tip repeated once more */
    vfloat *length; /* of the segment that ends at a point */
    vfloat *u;      /* normalised arc length: 0 at the root, 1 at the tip */
    vvec3 *result;
} strand_batch;

LANE_INLINE strand_batch start_batches(const strand_pass *pass, size_t begin, size_t end,
                                       uint32_t thread) {
    vfloat *numbers = (vfloat *)(pass->workspaces + thread * pass->workspace_size);
    vvec3 *vectors = (vvec3 *)(numbers + 2 * pass->buffer_points);
    return (strand_batch){.pass = pass,
                          .next = begin,
                          .end = end,
                          .length = numbers,
                          .u = numbers + pass->buffer_points,
                          .P = vectors,
                          .result = vectors + pass->buffer_points};
}

/* Room for a vquat, or anything smaller, at each point. */
LANE_INLINE void *spare_buffer(const strand_batch *batch, size_t index) {
    size_t points = batch->pass->buffer_points;
    return (vquat *)(batch->result + points) + index * points;
}

LANE_INLINE void *spare_bytes(const strand_batch *batch) {
    return spare_buffer(batch, batch->pass->spare_buffers);
}

/* ---- Loading and storing --------------------------------------------------------------------- */

/* Reads an array laid out like the points, and repeats each tip up to index `point_count`. */
static inline void load_points(const strand_batch *batch, const vec3 *from, vvec3 *to) {
    size_t shared = batch->shared_count;
    size_t at[LANES];
    memcpy(at, batch->first_float, sizeof at);
    for (size_t i = 0; i < 3 * shared; i += 4) {
        gather_quads((const float *)from + i, at, (vfloat *)to + i);
    }
    for (size_t i = shared; i < batch->point_count; i++) {
        for (size_t lane = 0; lane < LANES; lane++) {
            size_t count = batch->count[lane];
            size_t point = batch->start[lane] + (i < count ? i : count - 1);
            vvec3_set_lane(&to[i], lane, count ? from[point] : (vec3){0, 0, 0});
        }
    }
    to[batch->point_count] = batch->point_count ? to[batch->point_count - 1] : (vvec3){0};
}

static inline void store_points(const strand_batch *batch, const vvec3 *from, vec3 *to) {
    size_t stored = batch->shared_count > 1 ? batch->shared_count : 0;
    size_t at[LANES];
    memcpy(at, batch->first_float, sizeof at);
    for (size_t i = 0; i < 3 * stored; i += 4) {
        size_t first = i + 4 <= 3 * stored ? i : 3 * stored - 4; /* never into the next strand */
        scatter_quads((float *)to + first, at, (const vfloat *)from + first);
    }
    for (size_t lane = 0; stored < batch->point_count && lane < LANES; lane++) {
        for (size_t i = stored; i < batch->count[lane]; i++) {
            to[batch->start[lane] + i] = vvec3_lane(&from[i], lane);
        }
    }
}

static inline void choose_strands(strand_batch *batch) {
    const int32_t *selection = batch->pass->selection;
    const int32_t *offsets = batch->pass->curves.offsets;
    size_t first = batch->first;
    size_t last = batch->end - 1;
    size_t most = 0;
    size_t fewest = SIZE_MAX;
    for (size_t lane = 0; lane < LANES; lane++) {
        size_t position = first + lane < last ? first + lane : last;
        size_t curve = selection ? (size_t)selection[position] : position;
        size_t start = (size_t)offsets[curve];
        size_t count = (size_t)offsets[curve + 1] - start;
        batch->curve[lane] = curve;
        batch->start[lane] = start;
        batch->count[lane] = count;
        batch->first_float[lane] = 3 * start;
        most = count > most ? count : most;
        fewest = count < fewest ? count : fewest;
    }
    batch->point_count = most;
    batch->shared_count = fewest;
}

/* The segment that ends at point i. */
LANE_INLINE vvec3 segment_at(const strand_batch *batch, size_t i) {
    return vvec3_sub(batch->P[i], batch->P[i - 1]);
}

/* Prefetches the slice of the next batch that goes with point i. The hardware prefetcher cannot
 * predict a transposed walk, and prefetching a whole batch at once would stall. */
LANE_INLINE void prefetch_share(uintptr_t next_batch, size_t i) {
    for (size_t byte = 0; byte < sizeof(vvec3); byte += CACHE_LINE) {
        uintptr_t address = next_batch + i * sizeof(vvec3) + byte;
        __builtin_prefetch((const void *)address); // NOLINT(performance-no-int-to-ptr)
    }
}

/* An integer, not a pointer, because the addresses made from it may lie beyond the array. */
LANE_INLINE uintptr_t beyond_batch(const strand_batch *batch, const vec3 *points) {
    return (uintptr_t)(points + batch->start[LANES - 1] + batch->count[LANES - 1]);
}

LANE_INLINE void measure_batch(strand_batch *batch) {
    uintptr_t next_points = beyond_batch(batch, batch->pass->curves.P);
    vfloat total = {0};
    batch->u[0] = batch->length[0] = total;
    prefetch_share(next_points, 0);
    for (size_t i = 1; i < batch->point_count; i++) {
        prefetch_share(next_points, i);
        batch->length[i] = vvec3_length(segment_at(batch, i));
        total += batch->length[i];
        batch->u[i] = total;
    }
    vfloat per_length = vfloat_where(total > 0, 1 / total);
    for (size_t i = 1; i < batch->point_count; i++) {
        batch->u[i] *= per_length;
    }
    batch->strand_length = total;
}

static inline bool next_batch(strand_batch *batch) {
    if (batch->next >= batch->end) {
        return false;
    }
    batch->first = batch->next;
    batch->next += LANES;
    choose_strands(batch);
    load_points(batch, batch->pass->curves.P, batch->P);
    measure_batch(batch);
    return true;
}

/* ---- Attributes and maps --------------------------------------------------------------------- */

LANE_INLINE vfloat load_curve_floats(const strand_batch *batch, const float *per_curve) {
    vfloat values = {0};
    for (size_t lane = 0; lane < LANES; lane++) {
        values[lane] = per_curve[batch->curve[lane]];
    }
    return values;
}

LANE_INLINE vquat load_curve_quats(const strand_batch *batch, const quat *per_curve) {
    vquat values = {0};
    for (size_t lane = 0; lane < LANES; lane++) {
        vquat_set_lane(&values, lane, per_curve[batch->curve[lane]]);
    }
    return values;
}

/* In [0, scale). */
LANE_INLINE vfloat random_lanes(const strand_batch *batch, int32_t seed, uint32_t stream,
                                float scale) {
    vfloat values = {0};
    for (size_t lane = 0; scale != 0 && lane < LANES; lane++) {
        int32_t id = curve_id(&batch->pass->curves, batch->curve[lane]);
        values[lane] = scale * random_unit(seed, id, stream);
    }
    return values;
}

static inline vfloat ramp_lanes(mane_ramp ramp, vfloat u) {
    vfloat value = vfloat_all(ramp.points[0][1]);
    for (size_t i = 1; i < ramp.count; i++) {
        const float *a = ramp.points[i - 1];
        const float *b = ramp.points[i];
        vfloat between = a[1] + (b[1] - a[1]) * ((u - a[0]) / (b[0] - a[0]));
        value = vfloat_select(u >= b[0], vfloat_all(b[1]), vfloat_select(u > a[0], between, value));
    }
    return value;
}

/* A parameter with maps, for one batch. */
typedef struct batch_map {
    const mapped_param *param;
    vfloat per_strand; /* a kernel may multiply it further */
} batch_map;

LANE_INLINE batch_map start_map(const strand_batch *batch, const mapped_param *param) {
    vfloat value = vfloat_all(param->value * (param->ramp_varies ? 1 : param->ramp.points[0][1]));
    const float *per_curve = param->channel.per_curve;
    return (batch_map){param, per_curve ? value * load_curve_floats(batch, per_curve) : value};
}

LANE_INLINE vfloat map_at(const strand_batch *batch, const batch_map *map, size_t i) {
    const mapped_param *param = map->param;
    vfloat value = map->per_strand;
    if (param->ramp_varies) {
        value *= ramp_lanes(param->ramp, batch->u[i]);
    }
    for (size_t lane = 0; param->channel.per_point && lane < LANES; lane++) {
        value[lane] *=
            i < batch->count[lane] ? param->channel.per_point[batch->start[lane] + i] : 0;
    }
    return value;
}

/* Rises from 0 at the root to 1 at u = `reach`, as 1 - (1 - u / reach)², and stays there. */
LANE_INLINE vfloat ease_in(vfloat u, float reach) {
    vfloat left = vfloat_max(1 - u * (1 / max_float(reach, 1e-6f)), vfloat_all(0));
    return 1 - left * left;
}

/* ---- Frames and bending ---------------------------------------------------------------------- */

typedef struct strand_frame {
    vvec3 tangent, normal;
} strand_frame;

LANE_INLINE vvec3 binormal_of(strand_frame frame) {
    return vvec3_cross(frame.tangent, frame.normal);
}

/* Where a walk along the strands begins; `normal` lies in the xy plane of the root frames. */
LANE_INLINE strand_frame frame_at_root(const strand_batch *batch, vvec3 normal) {
    vquat root = load_curve_quats(batch, batch->pass->curves.root_frame);
    return (strand_frame){vquat_z_axis(root), vquat_rotate(root, normal)};
}

/* Parallel transport: carries a frame to point i by the shortest-arc rotation, so that it never
 * twists about the strand. */
LANE_INLINE strand_frame advance_frame(const strand_batch *batch, strand_frame frame, size_t i) {
    vvec3 chord = vvec3_sub(batch->P[i + 1], batch->P[i > 0 ? i - 1 : 0]);
    vvec3 tangent = vvec3_normalize_or(chord, frame.tangent);
    vfloat closeness = vfloat_max(1 + vvec3_dot(tangent, frame.tangent), vfloat_all(1e-4f));
    vfloat lean = vvec3_dot(frame.normal, tangent) / closeness;
    return (strand_frame){tangent,
                          vvec3_sub_scaled(frame.normal, vvec3_add(tangent, frame.tangent), lean)};
}

/* The direction of segment i, rotated towards `pull`, a desired displacement of its end. A small
 * pull acts like segment + pull. Unlike that sum, a large one never flips a segment that opposes
 * it: with a the angle between the two, tan(a / 2) shrinks by a factor that depends only on |pull|
 * / length. */
LANE_INLINE vvec3 bend_segment(const strand_batch *batch, size_t i, vvec3 pull) {
    vvec3 segment = segment_at(batch, i);
    vfloat length = batch->length[i];
    vfloat diagonal = vfloat_sqrt(length * length + vvec3_dot(pull, pull));
    vfloat gain = 1 + vvec3_dot(segment, pull) / (length * (length + diagonal));
    return vvec3_add_scaled(segment, pull, gain);
}

typedef struct vsine_cosine {
    vfloat sin, cos;
} vsine_cosine;

/* The angle is in turns. Good to about 1e-6: a Taylor series for the half angle, then the
 * double-angle formulas. */
LANE_INLINE vsine_cosine sincos_turns_lanes(vfloat turns) {
    const float no_fraction = 0x1.8p23f;
    turns = vfloat_clamp(turns, -0x1p22f, 0x1p22f);
    vfloat x = (turns - ((turns + no_fraction) - no_fraction)) * 3.14159265f;
    vfloat sine = vfloat_all(1);
    vfloat cosine = sine;
#pragma GCC unroll 5
    for (int n = 10; n >= 2; n -= 2) {
        sine = 1 - sine * (x * x * (1.0f / (float)(n * (n + 1))));
        cosine = 1 - cosine * (x * x * (1.0f / (float)(n * (n - 1))));
    }
    sine *= x;
    return (vsine_cosine){2 * sine * cosine, 1 - 2 * sine * sine};
}

#endif
