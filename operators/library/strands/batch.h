/* Kernels over a tile of strands, with one strand in each SIMD lane:
 *
 *     strand_batch batch = open_batch(&job->pass, tile);
 *     for (size_t i = 1; i < batch.point_count; i++) {
 *         batch.result[i] = ...;
 *     }
 *     store_directions(&batch);    see strands/results.h
 *
 * Strands with fewer points than the batch repeat their tip, and lanes beyond the last strand
 * repeat that strand, so a kernel needs no masks. It must cope with segments of no length. */
#ifndef MANE_STRANDS_BATCH_H
#define MANE_STRANDS_BATCH_H

#include "simd/lanes_random.h"
#include "strands/strand_amounts.h"
#include "strands/strands.h"
#include "strands/tiles.h"

typedef struct strand_batch {
    vfloat strand_length;
    const strand_pass *pass;
    const mane_tile_rows *rows;
    const uint32_t *curve, *start, *count; /* of `rows` */
    size_t point_count;                    /* the most of any lane */

    vvec3 *P;       /* with the tip repeated once more */
    vfloat *length; /* of the segment that ends at a point */
    vfloat *u;      /* normalised arc length: 0 at the root, 1 at the tip */
    vvec3 *result;  /* the tile's output, or room for as much */
    vquat *spare;
    void *memory; /* the tile's */
} strand_batch;

/* Room for a vquat, or anything smaller, at each point. */
LANE_INLINE void *spare_buffer(const strand_batch *batch, size_t index) {
    return batch->spare + index * (batch->point_count + 2);
}

/* Reads an array laid out like the points. */
static inline void load_points(const strand_batch *batch, const vec3 *from, vvec3 *to) {
    load_rows(batch->rows, 3, &from->x, &to->x);
}

LANE_INLINE void reflect_points(vvec3 *points, size_t count) {
    for (size_t i = 0; i < count; i++) {
        points[i].x = -points[i].x;
    }
}

/* The segment that ends at point i. */
LANE_INLINE vvec3 segment_at(const strand_batch *batch, size_t i) {
    return vvec3_sub(batch->P[i], batch->P[i - 1]);
}

LANE_INLINE void measure_batch(strand_batch *batch) {
    vfloat total = {0};
    batch->u[0] = batch->length[0] = total;
    for (size_t i = 1; i < batch->point_count; i++) {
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

LANE_INLINE strand_batch open_batch(const strand_pass *pass, const mane_tile *tile) {
    const mane_tile_rows *rows = tile->from;
    size_t room = (size_t)rows->longest + 2;
    vfloat *numbers = tile->spare;
    vvec3 *own_result = (vvec3 *)(numbers + 2 * room);
    bool fits = tile->to == rows;
    strand_batch batch = {.pass = pass,
                          .rows = rows,
                          .curve = rows->row,
                          .start = rows->first,
                          .count = rows->count,
                          .point_count = rows->longest,
                          .P = (vvec3 *)tile->input,
                          .length = numbers,
                          .u = numbers + room,
                          .result = fits ? (vvec3 *)tile->output : own_result,
                          .spare = (vquat *)(own_result + room),
                          .memory = tile->memory};
    if (pass->reflected) {
        reflect_points(batch.P, batch.point_count + 1);
    }
    measure_batch(&batch);
    return batch;
}

/* ---- Attributes and maps --------------------------------------------------------------------- */

LANE_INLINE vfloat load_row_floats(const mane_tile_rows *rows, const float *per_row) {
    if (is_one_run(rows)) {
        prefetch_coming_items(rows, sizeof(float), per_row);
        return vfloat_load(per_row + rows->row[0]);
    }
    vfloat values = {0};
    for (size_t lane = 0; lane < LANES; lane++) {
        memcpy((float *)&values + lane, per_row + rows->row[lane], sizeof(float));
    }
    return values;
}

/* Four floats from each row's element, of which there are `size` to an element. */
LANE_INLINE vquat load_row_quads(const mane_tile_rows *rows, const void *per_row, size_t size) {
    if (is_one_run(rows)) {
        prefetch_coming_items(rows, size * sizeof(float), per_row);
        return load_spaced((const float *)per_row + size * rows->row[0], size);
    }
    size_t at[LANES];
    for (size_t lane = 0; lane < LANES; lane++) {
        at[lane] = size * rows->row[lane];
    }
    vfloat parts[4];
    gather_quads(per_row, at, parts);
    return (vquat){parts[0], parts[1], parts[2], parts[3]};
}

LANE_INLINE vfloat load_curve_floats(const strand_batch *batch, const float *per_curve) {
    return load_row_floats(batch->rows, per_curve);
}

LANE_INLINE vquat load_curve_quats(const strand_batch *batch, const quat *per_curve) {
    return load_row_quads(batch->rows, per_curve, 4);
}

/* Without an array, the rows' own numbers. */
LANE_INLINE vint load_row_ints(const mane_tile_rows *rows, const int32_t *per_row) {
    return per_row ? (vint)load_row_floats(rows, (const float *)per_row)
                   : vint_load((const int32_t *)rows->row);
}

/* In [0, scale). */
LANE_INLINE vfloat random_lanes(const strand_batch *batch, int32_t seed, uint32_t stream,
                                float scale) {
    return scale == 0
               ? (vfloat){0}
               : scale *
                     random_units(seed, load_row_ints(batch->rows, batch->pass->curves.id), stream);
}

LANE_INLINE vfloat amount_lanes(const mane_tile_rows *rows, per_strand amount) {
    return amount.each ? load_row_floats(rows, amount.each) : vfloat_all(amount.value);
}

LANE_INLINE vfloat random_within(const strand_batch *batch, int32_t seed, uint32_t stream,
                                 per_strand scale) {
    return scale.each ? amount_lanes(batch->rows, scale) * random_lanes(batch, seed, stream, 1)
                      : random_lanes(batch, seed, stream, scale.value);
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

/* 1 / reach, for ease_in_at(). */
LANE_INLINE vfloat easing_rate(const mane_tile_rows *rows, per_strand reach) {
    return 1 / vfloat_max(amount_lanes(rows, reach), vfloat_all(1e-6f));
}

/* Rises from 0 at the root to 1 at u = reach, as 1 - (1 - u / reach)², and stays there. */
LANE_INLINE vfloat ease_in_at(vfloat u, vfloat rate) {
    vfloat left = vfloat_max(1 - u * rate, vfloat_all(0));
    return 1 - left * left;
}

LANE_INLINE vfloat ease_in(vfloat u, float reach) {
    return ease_in_at(u, vfloat_all(1 / max_float(reach, 1e-6f)));
}

/* ---- Frames and bending ---------------------------------------------------------------------- */

/* The columns of a rotation, or of a reflection. */
typedef struct turning {
    vvec3 x, y, z;
} turning;

LANE_INLINE vvec3 turned_by(const turning *turn, vvec3 v) {
    return vvec3_add_scaled(vvec3_add_scaled(vvec3_scale(turn->x, v.x), turn->y, v.y), turn->z,
                            v.z);
}

/* A mirrored frame has its y axis negated, to stay right-handed; the result restores the
 * reflection. */
LANE_INLINE turning turn_between_lanes(vquat from, vquat to, bool mirrored) {
    vquat turn = vquat_mul(mirrored ? vquat_mul(to, vquat_all((quat){0, 1, 0, 0})) : to,
                           vquat_conjugate(from));
    vvec3 x = vquat_x_axis(turn);
    vvec3 z = vquat_z_axis(turn);
    vfloat sign = vfloat_all(mirrored ? -1 : 1);
    return (turning){vvec3_scale(x, sign), vvec3_scale(vvec3_cross(z, x), sign),
                     vvec3_scale(z, sign)};
}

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
    /* Dividing here keeps the division out of the chain from each normal to the next. */
    vvec3 halfway = vvec3_scale(vvec3_add(tangent, frame.tangent), 1 / closeness);
    return (strand_frame){
        tangent, vvec3_sub_scaled(frame.normal, halfway, vvec3_dot(frame.normal, tangent))};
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
