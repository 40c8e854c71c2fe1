/* The smooth curve is a cubic Hermite spline through the points. Its tangents have the directions
 * of a circle through each three neighbours and the lengths that best fit circular arcs, so it
 * neither loops nor overshoots where points are unevenly spaced, and its speed is nearly constant.
 * Simpson's rule and a Newton step then turn length into the cubic's parameter.
 *
 * The spans are fitted in lanes. Strands get different numbers of points, so they are then sampled
 * one by one. */
#include "resample.h"

#include "common/strand_batch.h"

/* The cubic from a point to the next is start + t * (linear + t * (square + t * cube)). Each term
 * is stored as a quad for each lane, some with a further number in the fourth place. */
typedef struct span {
    vquat start;  /* and the span's length */
    vquat linear; /* and the inverse of that */
    vquat
        square; /* and the bulge: the share of the length up to t is t + bulge t (1 - t) (1 - 2t) */
    vquat cube;
} span;

_Static_assert(sizeof(span) == RESAMPLE_BUFFERS * sizeof(vquat), "spans fill the spare buffers");

LANE_INLINE vquat to_quads(vvec3 term, vfloat further) {
    return transpose_quads((vquat){term.x, term.y, term.z, further});
}

LANE_INLINE span straight_span(const strand_batch *batch, size_t i) {
    vfloat length = batch->length[i];
    return (span){.start = to_quads(batch->P[i - 1], length),
                  .linear = to_quads(segment_at(batch, i), 1 / length)};
}

LANE_INLINE vvec3 reflect_about(vvec3 tangent, vvec3 unit_chord) {
    return vvec3_sub(vvec3_scale(unit_chord, 2 * vvec3_dot(tangent, unit_chord)), tangent);
}

/* An end of the strand has no tangent, and mirrors that at the span's other end. So does a point
 * that is doubled, which stays a corner. */
LANE_INLINE span curved_span(const strand_batch *batch, size_t i, vvec3 unit_chord, vvec3 start,
                             vvec3 end) {
    vint has_start = vvec3_dot(start, start) > 0;
    vint has_end = vvec3_dot(end, end) > 0;
    start = vvec3_select(has_start, start,
                         vvec3_select(has_end, reflect_about(end, unit_chord), unit_chord));
    end = vvec3_select(has_end, end, reflect_about(start, unit_chord));

    vvec3 both = vvec3_add(start, end);
    vfloat straightness = vfloat_max(0.5f * vvec3_dot(both, unit_chord), vfloat_all(0));
    vfloat speed = 2 * batch->length[i] / (1 + straightness);
    vvec3 chord = segment_at(batch, i);
    vvec3 linear = vvec3_scale(start, speed);
    vvec3 cube = vvec3_sub(vvec3_scale(both, speed), vvec3_add(chord, chord));
    vvec3 square = vvec3_sub(vvec3_sub(chord, linear), cube);
    vfloat middle_speed =
        vvec3_length(vvec3_add_scaled(vvec3_add(linear, square), cube, vfloat_all(0.75f)));
    vfloat length = (speed + 2 * middle_speed) * (1.0f / 3);
    vfloat per_length = 1 / length;
    vfloat bulge = vfloat_where(length > 0, (2.0f / 3) * (speed - middle_speed) * per_length);
    return (span){to_quads(batch->P[i - 1], length), to_quads(linear, per_length),
                  to_quads(square, bulge), to_quads(cube, bulge)};
}

/* Span i ends at point i. */
static inline void fit_curved_spans(const strand_batch *batch, span *spans) {
    size_t count = batch->point_count;
    vvec3 *unit_chords = batch->result;
    for (size_t i = 1; i < count; i++) {
        vfloat length = batch->length[i];
        unit_chords[i] = vvec3_scale(segment_at(batch, i), vfloat_where(length > 0, 1 / length));
    }
    vvec3 start = {0};
    for (size_t i = 1; i < count; i++) {
        vvec3 end = {0};
        if (i + 1 < count) {
            vvec3 sum = vvec3_add_scaled(vvec3_scale(unit_chords[i], batch->length[i + 1]),
                                         unit_chords[i + 1], batch->length[i]);
            end = vvec3_normalize_or(sum, end);
        }
        spans[i] = curved_span(batch, i, unit_chords[i], start, end);
        start = end;
    }
}

LANE_INLINE quad term_of(vquat *term, size_t lane) {
    return quad_load(quad_of_lane(term, lane));
}

/* The point at a share of the span's length. */
LANE_INLINE vec3 point_on_span(span *on, size_t lane, float share) {
    quad square = term_of(&on->square, lane);
    float bulge = square[3];
    float q = share * (1 - share);
    float t = share - bulge * q * (1 - 2 * share) / (1 + bulge * (1 - 6 * q));
    quad slope = term_of(&on->linear, lane) + t * (square + t * term_of(&on->cube, lane));
    quad point = term_of(&on->start, lane) + t * slope;
    return (vec3){point[0], point[1], point[2]};
}

LANE_INLINE void note_sources(sources all, size_t point, size_t from, size_t to, float share) {
    if (all.points) {
        all.points[2 * point] = (int32_t)from;
        all.points[2 * point + 1] = (int32_t)to;
        all.weights[2 * point] = 1 - share;
        all.weights[2 * point + 1] = share;
    }
}

static inline void sample_lane(const resample_job *job, const strand_batch *batch, span *spans,
                               size_t lane) {
    size_t root = batch->start[lane];
    size_t last = batch->count[lane] - 1;
    size_t first_new = (size_t)job->offsets[batch->curve[lane]];
    size_t last_new = (size_t)job->offsets[batch->curve[lane] + 1] - 1;
    vec3 *P = job->P;
    sources all = job->sources;
    double total = 0;
    for (size_t i = 1; i <= last; i++) {
        total += term_of(&spans[i].start, lane)[3];
    }
    size_t point = first_new;
    do {
        P[point] = job->pass.curves.P[root];
        note_sources(all, point++, root, root, 0);
    } while (!(total > 0) && point < last_new);

    double step = total / (double)(last_new - first_new);
    double along = 0; /* from the start of span i */
    for (size_t i = 1; point < last_new; point++) {
        along += step;
        for (; i < last && along > term_of(&spans[i].start, lane)[3]; i++) {
            along -= term_of(&spans[i].start, lane)[3];
        }
        float share = min_float((float)along * term_of(&spans[i].linear, lane)[3], 1);
        P[point] = point_on_span(&spans[i], lane, share);
        note_sources(all, point, root + i - 1, root + i, share);
    }
    P[last_new] = job->pass.curves.P[root + last];
    note_sources(all, last_new, root + last, root + last, 0);
}

void KERNEL(resample_strands)(void *user, size_t begin, size_t end, uint32_t thread) {
    const resample_job *job = user;
    strand_batch batch = start_batches(&job->pass, begin, end, thread);
    span *spans = spare_buffer(&batch, 0);
    while (next_batch(&batch)) {
        if (job->smooth) {
            fit_curved_spans(&batch, spans);
        }
        for (size_t i = 1; !job->smooth && i < batch.point_count; i++) {
            spans[i] = straight_span(&batch, i);
        }
        for (size_t lane = 0; lane < LANES && batch.first + lane < end; lane++) {
            if (batch.count[lane] > 0) {
                sample_lane(job, &batch, spans, lane);
            }
        }
    }
}
