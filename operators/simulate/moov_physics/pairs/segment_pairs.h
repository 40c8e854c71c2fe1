/* Where two segments are nearest, a pair in each lane. A segment goes by its first point's slot.
 *
 * Each step takes a batch of vectors before the next begins. One vector's steps make a chain too
 * long for the processor to start on the next vector meanwhile, and would take twice the time. */
#ifndef MOOV_SEGMENT_PAIRS_H
#define MOOV_SEGMENT_PAIRS_H

#include "../shared_points.h"

#define BATCH_PAIRS 64
#define BATCH_VECTORS (BATCH_PAIRS / LANES)

typedef struct segments {
    vquat start[2], move[2]; /* of both ends, as shared */
    vvec3 run;
    vfloat squared_length;
    vfloat along; /* where it is nearest to the other */
} segments;

typedef struct segment_pairs {
    segments side[2];
    vvec3 apart;         /* from the second side to the first, where they are nearest */
    vfloat distance;     /* its length */
    vfloat squared_area; /* that the two runs span */
    vfloat runs_dot, offset_dot[2];
} segment_pairs;

/* How many vectors the next batch has, with `left` pairs to go. */
LANE_INLINE size_t batch_vectors(size_t left) {
    return left < BATCH_PAIRS ? (left + LANES - 1) / LANES : BATCH_VECTORS;
}

/* The starts and the moves of every fourth slot, as one of the rows of transpose_quads(). */
LANE_INLINE void load_point_row(const shared_point *points, const int32_t *slots, vfloat *start,
                                vfloat *move) {
#if LANES == 16
    vfloat halves[2];
    for (size_t half = 0; half < 2; half++) {
        __m256 low = _mm256_loadu_ps((const float *)&points[slots[8 * half]]);
        __m256 high = _mm256_loadu_ps((const float *)&points[slots[8 * half + 4]]);
        halves[half] = _mm512_insertf32x8(_mm512_castps256_ps512(low), high, 1);
    }
    *start = _mm512_shuffle_f32x4(halves[0], halves[1], 0x88);
    *move = _mm512_shuffle_f32x4(halves[0], halves[1], 0xdd);
#else
    size_t at[LANES] = {0};
    for (size_t lane = 0; lane < LANES; lane += 4) {
        at[lane] = SHARED_FLOATS * (size_t)slots[lane];
    }
    *start = load_blocks((const float *)&points->start, at);
    *move = load_blocks((const float *)&points->move, at);
#endif
}

LANE_INLINE void gather_segments(const shared_point *points, const int32_t *slots, segments *out) {
    vquat start[2];
    vquat move[2];
#pragma GCC unroll 2
    for (size_t end = 0; end < 2; end++) {
        load_point_row(points + end, slots, &start[end].x, &move[end].x);
        load_point_row(points + end, slots + 1, &start[end].y, &move[end].y);
        load_point_row(points + end, slots + 2, &start[end].z, &move[end].z);
        load_point_row(points + end, slots + 3, &start[end].w, &move[end].w);
    }
#pragma GCC unroll 2
    for (size_t end = 0; end < 2; end++) {
        out->start[end] = transpose_quads(start[end]);
        out->move[end] = transpose_quads(move[end]);
    }
}

LANE_INLINE vvec3 nearest_move(const vquat move[2], vfloat along) {
    return vvec3_lerp(vquat_vector(move[0]), vquat_vector(move[1]), along);
}

LANE_INLINE void compare_runs(segment_pairs *pair) {
    segments *a = &pair->side[0];
    segments *b = &pair->side[1];
    a->run = vvec3_sub(vquat_vector(a->start[1]), vquat_vector(a->start[0]));
    b->run = vvec3_sub(vquat_vector(b->start[1]), vquat_vector(b->start[0]));
    a->squared_length = vvec3_dot(a->run, a->run);
    b->squared_length = vvec3_dot(b->run, b->run);
    pair->apart = vvec3_sub(vquat_vector(a->start[0]), vquat_vector(b->start[0]));
    pair->runs_dot = vvec3_dot(a->run, b->run);
    pair->offset_dot[0] = vvec3_dot(a->run, pair->apart);
    pair->offset_dot[1] = vvec3_dot(b->run, pair->apart);
    pair->squared_area = vfloat_max(
        a->squared_length * b->squared_length - pair->runs_dot * pair->runs_dot, (vfloat){0});
}

/* Between segments that lie side by side, the nearest place leaps from end to end with the least
 * tilt, and a contact there would rock them. With a `softness`, in cm, it moves smoothly out from
 * the middle of their overlap instead. */
LANE_INLINE void find_nearest(segment_pairs *pair, float softness) {
    segments *a = &pair->side[0];
    segments *b = &pair->side[1];
    vfloat ab = pair->runs_dot;
    vfloat crossing = ab * pair->offset_dot[1] - b->squared_length * pair->offset_dot[0];
    vfloat area = pair->squared_area;
    if (softness > 0) {
        vfloat first = -pair->offset_dot[0] * (1 / a->squared_length);
        vfloat last = first + ab * (1 / a->squared_length);
        vfloat weight = softness * softness * b->squared_length;
        crossing += weight * (vfloat_clamp(first, 0, 1) + vfloat_clamp(last, 0, 1)) * 0.5f;
        area += weight;
    }
    vfloat along = vfloat_clamp(crossing / area, 0, 1);
    b->along = vfloat_clamp((ab * along + pair->offset_dot[1]) * (1 / b->squared_length), 0, 1);
    a->along = vfloat_clamp((ab * b->along - pair->offset_dot[0]) * (1 / a->squared_length), 0, 1);
}

LANE_INLINE void measure_pairs(const shared_point *points, const int32_t *const slots[2],
                               size_t vectors, float softness, segment_pairs *batch) {
    for (size_t side = 0; side < 2; side++) {
        for (size_t v = 0; v < vectors; v++) {
            gather_segments(points, slots[side] + v * LANES, &batch[v].side[side]);
        }
    }
    for (size_t v = 0; v < vectors; v++) {
        compare_runs(&batch[v]);
    }
    for (size_t v = 0; v < vectors; v++) {
        find_nearest(&batch[v], softness);
    }
    for (segment_pairs *pair = batch; pair < batch + vectors; pair++) {
        pair->apart = vvec3_add_scaled(pair->apart, pair->side[0].run, pair->side[0].along);
        pair->apart = vvec3_sub_scaled(pair->apart, pair->side[1].run, pair->side[1].along);
        pair->distance = vvec3_length(pair->apart);
    }
}

#endif
