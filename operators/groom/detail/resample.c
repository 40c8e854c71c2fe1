/* The smooth curve is a cubic Hermite spline through the points. Each tangent has the direction of
 * the circle through the point and its two neighbours, and the length that best fits a circular
 * arc. So the curve neither loops nor overshoots where points are unevenly spaced, and its speed is
 * nearly constant. Simpson's rule and one Newton step parameterise it by arc length. */
#include "resample.h"

#include "strands/batch.h"

/* As a fraction of the strand's length. Without it, rounding would put new points that coincide
 * with old ones on either side of those, from lane to lane. */
#define SPAN_OVERLAP 2e-6f

/* The cubic from a point to the next is start + t * (linear + t * (square + t * cube)). The arc
 * length up to t, as a fraction of the span's, is t + bulge * t * (1 - t) * (1 - 2t). */
typedef struct span {
    vvec3 linear, square, cube;
    vfloat length, per_length, bulge;
    vfloat from, to; /* the arc lengths of its ends; a strand's last span never ends */
} span;

_Static_assert(sizeof(span) <= SPAN_BUFFERS * sizeof(vquat), "spans fit their spare buffers");

LANE_INLINE vvec3 reflect_about(vvec3 tangent, vvec3 unit_chord) {
    return vvec3_sub(vvec3_scale(unit_chord, 2 * vvec3_dot(tangent, unit_chord)), tangent);
}

/* Where a tangent is missing (at a strand's end, or at a duplicate point, which stays a corner),
 * the other end's is reflected about the chord. It leaves the first tangent in `linear`, the sum of
 * both in `cube`, and the speed at the ends in `length`. */
LANE_INLINE void aim_span(vfloat length, vvec3 unit_chord, vquat from, vquat to, span *out) {
    vvec3 start = vvec3_scale(vquat_vector(from), from.w);
    vvec3 end = vvec3_scale(vquat_vector(to), to.w);
    if (lanes_above(vfloat_min(from.w, to.w), vfloat_all(0)) != ALL_LANES) {
        start = vvec3_select(from.w > 0, start,
                             vvec3_select(to.w > 0, reflect_about(end, unit_chord), unit_chord));
        end = vvec3_select(to.w > 0, end, reflect_about(start, unit_chord));
    }
    out->linear = start;
    out->cube = vvec3_add(start, end);
    out->length =
        2 * length / (1 + vfloat_max(0.5f * vvec3_dot(out->cube, unit_chord), vfloat_all(0)));
}

/* It leaves the squared speed at the middle in `bulge`. */
LANE_INLINE void curve_span(vvec3 chord, span *aimed) {
    vvec3 linear = vvec3_scale(aimed->linear, aimed->length);
    vvec3 cube = vvec3_sub(vvec3_scale(aimed->cube, aimed->length), vvec3_add(chord, chord));
    vvec3 square = vvec3_sub(vvec3_sub(chord, linear), cube);
    vvec3 middle = vvec3_add_scaled(vvec3_add(linear, square), cube, vfloat_all(0.75f));
    aimed->linear = linear;
    aimed->square = square;
    aimed->cube = cube;
    aimed->bulge = vvec3_dot(middle, middle);
}

LANE_INLINE void finish_span(span *curved) {
    vfloat speed = curved->length;
    vfloat middle_speed = vfloat_sqrt(curved->bulge);
    curved->length = (speed + 2 * middle_speed) * (1.0f / 3);
    curved->per_length = 1 / curved->length;
    curved->bulge =
        vfloat_where(curved->length > 0, (2.0f / 3) * (speed - middle_speed) * curved->per_length);
}

/* Span i ends at point i. Each step has its own loop, so that the square roots and divisions of
 * several points are pipelined. */
static inline void fit_curved_spans(const strand_batch *batch, span *spans) {
    size_t count = batch->point_count;
    const vfloat *lengths = batch->length;
    vvec3 *unit_chords = batch->result;
    vquat *tangents = spare_buffer(batch, SPAN_BUFFERS); /* w is 1 / length, or 0 */
    for (size_t i = 1; i < count; i++) {
        unit_chords[i] =
            vvec3_scale(segment_at(batch, i), vfloat_where(lengths[i] > 0, 1 / lengths[i]));
    }
    tangents[0] = tangents[count > 0 ? count - 1 : 0] = (vquat){0};
    for (size_t i = 1; i + 1 < count; i++) {
        vvec3 sum = vvec3_add_scaled(vvec3_scale(unit_chords[i], lengths[i + 1]),
                                     unit_chords[i + 1], lengths[i]);
        vfloat squared = vvec3_dot(sum, sum);
        tangents[i] = (vquat){sum.x, sum.y, sum.z,
                              vfloat_where(squared > TINY_SQUARED, 1 / vfloat_sqrt(squared))};
    }
    for (size_t i = 1; i < count; i++) {
        aim_span(lengths[i], unit_chords[i], tangents[i - 1], tangents[i], &spans[i]);
    }
    for (size_t i = 1; i < count; i++) {
        curve_span(segment_at(batch, i), &spans[i]);
    }
    for (size_t i = 1; i < count; i++) {
        finish_span(&spans[i]);
    }
}

/* Returns the strands' lengths. Span 1 exists even for a single point. */
static inline vfloat fit_spans(const strand_batch *batch, bool smooth, span *spans) {
    if (batch->point_count < 2) {
        spans[1] = (span){.to = vfloat_all(INFINITY)};
    } else if (smooth) {
        fit_curved_spans(batch, spans);
    }
    vfloat total = {0};
    vfloat overlap = SPAN_OVERLAP * batch->strand_length;
    vint counts = row_counts(batch->rows);
    for (size_t i = 1; i < batch->point_count; i++) {
        if (!smooth) {
            spans[i] = (span){segment_at(batch, i), .length = batch->length[i],
                              .per_length = 1 / batch->length[i]};
        }
        spans[i].from = total;
        total += spans[i].length;
        spans[i].to = vfloat_select(counts > (int32_t)i + 1, total + overlap, vfloat_all(INFINITY));
    }
    return total;
}

/* Each lane is on a span of its own, but neighbouring strands are on the same few. Returns the span
 * of the first lane that is `left`, and moves all the lanes on it from there to `among`. */
LANE_INLINE size_t take_lanes(vint on, uint32_t *left, vint *among) {
    int32_t index = on[__builtin_ctz(*left)];
    *among = on == index;
    *left &= ~vint_bits(*among);
    return (size_t)index;
}

/* A place on each strand, which moves towards the tip. */
typedef struct cursor {
    vint on;
    vvec3 start;
    span span;
} cursor;

LANE_INLINE void enter_span(cursor *at, vint among, vvec3 start, const span *next) {
    span *own = &at->span;
    at->start = vvec3_select(among, start, at->start);
    own->linear = vvec3_select(among, next->linear, own->linear);
    own->square = vvec3_select(among, next->square, own->square);
    own->cube = vvec3_select(among, next->cube, own->cube);
    own->per_length = vfloat_select(among, next->per_length, own->per_length);
    own->bulge = vfloat_select(among, next->bulge, own->bulge);
    own->from = vfloat_select(among, next->from, own->from);
    own->to = vfloat_select(among, next->to, own->to);
}

/* Returns how far along its span each lane then is, as a fraction of that. */
LANE_INLINE vfloat advance(cursor *at, const strand_batch *batch, const span *spans, vfloat along) {
    for (uint32_t left; (left = lanes_above(along, at->span.to));) {
        at->on -= along > at->span.to;
        while (left) {
            vint among;
            size_t i = take_lanes(at->on, &left, &among);
            enter_span(at, among, batch->P[i - 1], &spans[i]);
        }
    }
    return vfloat_clamp((along - at->span.from) * at->span.per_length, 0, 1);
}

LANE_INLINE vvec3 point_at(const cursor *at, vfloat share) {
    const span *on = &at->span;
    vfloat q = share * (1 - share);
    vfloat t = share - on->bulge * q * (1 - 2 * share) / (1 + on->bulge * (1 - 6 * q));
    vvec3 slope = vvec3_add_scaled(on->linear, vvec3_add_scaled(on->square, on->cube, t), t);
    return vvec3_add_scaled(at->start, slope, t);
}

void KERNEL(resample_strands)(mane_call *call, const void *user, const mane_tile *tile) {
    (void)call;
    const resample_job *job = user;
    vint last = row_counts(tile->to) - 1;
    strand_batch batch = open_batch(&job->pass, tile);
    span *spans = spare_buffer(&batch, 0);
    vfloat step = fit_spans(&batch, job->smooth, spans) / vfloat_from_ints(last);
    cursor at = {vint_all(1), batch.P[0], spans[1]};
    vvec3 tip = batch.P[batch.point_count];
    vvec3 *P = (vvec3 *)tile->output;
    P[0] = batch.P[0];
    for (int32_t k = 1; k < (int32_t)tile->to->longest; k++) {
        P[k] = vvec3_select(k < last, point_at(&at, advance(&at, &batch, spans, step * (float)k)),
                            tip);
    }
}

LANE_INLINE void note_source(sources all, size_t point, size_t from, size_t to, float share) {
    all.points[2 * point] = (int32_t)from;
    all.points[2 * point + 1] = (int32_t)to;
    all.weights[2 * point] = 1 - share;
    all.weights[2 * point + 1] = share;
}

void KERNEL(find_sources)(mane_call *call, const void *user, const mane_tile *tile) {
    (void)call;
    const resample_job *job = user;
    strand_batch batch = open_batch(&job->pass, tile);
    span *spans = spare_buffer(&batch, 0);
    vint first = load_row_ints(batch.rows, job->offsets);
    vint last = load_row_ints(batch.rows, job->offsets + 1) - first - 1;
    vfloat step = fit_spans(&batch, job->smooth, spans) / vfloat_from_ints(last);
    cursor at = {vint_all(1), batch.P[0], spans[1]};
    for (int32_t k = 0; vint_any(k <= last); k++) {
        vfloat share = advance(&at, &batch, spans, step * (float)k);
        for (uint32_t lanes = vint_bits(k <= last); lanes; lanes &= lanes - 1) {
            int lane = __builtin_ctz(lanes);
            size_t tip = (size_t)batch.start[lane] + batch.count[lane] - 1;
            size_t from = k == last[lane] ? tip : batch.start[lane] + (size_t)at.on[lane] - 1;
            note_source(job->sources, (size_t)first[lane] + (size_t)k, from, from + (from < tip),
                        from < tip ? share[lane] : 0);
        }
    }
}

void KERNEL(measure_strands)(mane_call *call, const void *user, const mane_tile *tile) {
    (void)call;
    const measure_job *job = user;
    strand_batch batch = open_batch(&job->pass, tile);
    vfloat lengths = fit_spans(&batch, job->smooth, spare_buffer(&batch, 0));
    memcpy(job->lengths + tile->position, &lengths, batch.rows->used * sizeof(float));
}
