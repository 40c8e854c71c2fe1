/* The smooth curve is a cubic Hermite spline through the points. Each tangent has the direction of
 * the circle through the point and its two neighbours, and the length that best fits a circular
 * arc. So the curve neither loops nor overshoots where points are unevenly spaced, and its speed is
 * nearly constant. Simpson's rule and one Newton step parameterise it by arc length.
 *
 * Spans are fitted with one strand in each SIMD lane. Strands get different numbers of points, so
 * they are then sampled one by one. */
#include "resample.h"

#include "simd/finite.h"
#include "strands/batch.h"

/* The cubic from a point to the next is start + t * (linear + t * (square + t * cube)). Each term
 * is a quad for each lane, whose fourth float holds the number named below. The arc length up to t,
 * as a fraction of the span's, is t + bulge * t * (1 - t) * (1 - 2t). */
typedef struct span {
    vquat start;  /* the span's length */
    vquat linear; /* 1 / length */
    vquat square; /* bulge */
    vquat cube;
} span;

_Static_assert(sizeof(span) == SPAN_BUFFERS * sizeof(vquat), "spans fill their spare buffers");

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

/* Where a tangent is missing (at a strand's end, or at a duplicate point, which stays a corner),
 * the other end's is reflected about the chord. `out` is not transposed yet: its w members hold the
 * speed at the ends and, in `square`, the squared speed at the middle. */
LANE_INLINE void curve_span(const strand_batch *batch, size_t i, vvec3 unit_chord, vvec3 start,
                            vvec3 end, span *out) {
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
    vvec3 middle = vvec3_add_scaled(vvec3_add(linear, square), cube, vfloat_all(0.75f));
    out->linear = (vquat){linear.x, linear.y, linear.z, speed};
    out->square = (vquat){square.x, square.y, square.z, vvec3_dot(middle, middle)};
    out->cube = (vquat){cube.x, cube.y, cube.z, speed};
}

LANE_INLINE void finish_span(vvec3 start, span *curved) {
    vfloat speed = curved->linear.w;
    vfloat middle_speed = vfloat_sqrt(curved->square.w);
    vfloat length = (speed + 2 * middle_speed) * (1.0f / 3);
    vfloat per_length = 1 / length;
    vfloat bulge = vfloat_where(length > 0, (2.0f / 3) * (speed - middle_speed) * per_length);
    curved->start = to_quads(start, length);
    curved->linear = to_quads(vquat_vector(curved->linear), per_length);
    curved->square = to_quads(vquat_vector(curved->square), bulge);
    curved->cube = to_quads(vquat_vector(curved->cube), bulge);
}

/* Span i ends at point i. Each step has its own loop, so that the square roots and divisions of
 * several points are pipelined. */
static inline void fit_curved_spans(const strand_batch *batch, span *spans) {
    size_t count = batch->point_count;
    const vfloat *lengths = batch->length;
    vvec3 *unit_chords = batch->result;
    vvec3 *tangents = spare_buffer(batch, SPAN_BUFFERS);
    for (size_t i = 1; i < count; i++) {
        unit_chords[i] =
            vvec3_scale(segment_at(batch, i), vfloat_where(lengths[i] > 0, 1 / lengths[i]));
    }
    tangents[0] = tangents[count > 0 ? count - 1 : 0] = (vvec3){0};
    for (size_t i = 1; i + 1 < count; i++) {
        vvec3 sum = vvec3_add_scaled(vvec3_scale(unit_chords[i], lengths[i + 1]),
                                     unit_chords[i + 1], lengths[i]);
        tangents[i] = vvec3_normalize_or(sum, (vvec3){0});
    }
    for (size_t i = 1; i < count; i++) {
        curve_span(batch, i, unit_chords[i], tangents[i - 1], tangents[i], &spans[i]);
    }
    for (size_t i = 1; i < count; i++) {
        finish_span(batch->P[i - 1], &spans[i]);
    }
}

static inline void fit_spans(const strand_batch *batch, bool smooth, span *spans) {
    if (smooth) {
        fit_curved_spans(batch, spans);
    }
    for (size_t i = 1; !smooth && i < batch->point_count; i++) {
        spans[i] = straight_span(batch, i);
    }
}

LANE_INLINE quad term_of(vquat *term, size_t lane) {
    return quad_load(quad_of_lane(term, lane));
}

LANE_INLINE double length_of_lane(const strand_batch *batch, span *spans, size_t lane) {
    double total = 0;
    for (size_t i = 1; i < batch->count[lane]; i++) {
        total += term_of(&spans[i].start, lane)[3];
    }
    return total;
}

/* From here on, the lanes hold consecutive new points of one strand. */
enum { SAMPLE_BLOCK = 64 };

typedef struct sample_block {
    span *on[SAMPLE_BLOCK];
    float share[SAMPLE_BLOCK], bulge[SAMPLE_BLOCK]; /* share: a fraction of the span */
} sample_block;

/* Writes one float past the last point. Returns the points' sum, for the overflow check. */
LANE_INLINE quad place_samples(sample_block *block, size_t count, size_t lane, vec3 *P) {
    float parameters[SAMPLE_BLOCK];
    for (size_t k = 0; k < count; k += LANES) {
        vfloat share = vfloat_load(block->share + k);
        vfloat bulge = vfloat_load(block->bulge + k);
        vfloat q = share * (1 - share);
        vfloat_store(parameters + k,
                     share - bulge * q * (1 - 2 * share) / (1 + bulge * (1 - 6 * q)));
    }
    quad sum = {0};
    for (size_t k = 0; k < count; k++) {
        span *on = block->on[k];
        float t = parameters[k];
        quad slope = term_of(&on->linear, lane) +
                     t * (term_of(&on->square, lane) + t * term_of(&on->cube, lane));
        quad point = term_of(&on->start, lane) + t * slope;
        quad_store(&P[k], point);
        sum += point;
    }
    return (quad){sum[0], sum[1], sum[2], 0};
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
                               size_t lane, sample_block *block) {
    size_t root = batch->start[lane];
    size_t last = batch->count[lane] - 1;
    size_t first_new = (size_t)job->offsets[batch->curve[lane]];
    size_t last_new = (size_t)job->offsets[batch->curve[lane] + 1] - 1;
    vec3 *P = job->P;
    sources all = job->sources;
    double total = length_of_lane(batch, spans, lane);
    size_t point = first_new;
    do {
        P[point] = job->pass.curves.P[root];
        note_sources(all, point++, root, root, 0);
    } while (!(total > 0) && point < last_new);

    double step = total / (double)(last_new - first_new);
    double along = 0; /* from the start of span i */
    for (size_t i = 1; point < last_new;) {
        size_t count = last_new - point < SAMPLE_BLOCK ? last_new - point : SAMPLE_BLOCK;
        for (size_t k = 0; k < count; k++) {
            along += step;
            for (; i < last && along > term_of(&spans[i].start, lane)[3]; i++) {
                along -= term_of(&spans[i].start, lane)[3];
            }
            block->on[k] = &spans[i];
            block->share[k] = min_float((float)along * term_of(&spans[i].linear, lane)[3], 1);
            block->bulge[k] = term_of(&spans[i].square, lane)[3];
            note_sources(all, point + k, root + i - 1, root + i, block->share[k]);
        }
        watch_quad(job->pass.overflowed, place_samples(block, count, lane, P + point));
        point += count;
    }
    P[last_new] = job->pass.curves.P[root + last];
    note_sources(all, last_new, root + last, root + last, 0);
}

void KERNEL(resample_strands)(void *user, size_t begin, size_t end, uint32_t thread) {
    const resample_job *job = user;
    strand_batch batch = start_batches(&job->pass, begin, end, thread);
    span *spans = spare_buffer(&batch, 0);
    sample_block block = {0};
    while (next_batch(&batch)) {
        fit_spans(&batch, job->smooth, spans);
        for (size_t lane = 0; lane < LANES && batch.first + lane < end; lane++) {
            if (batch.count[lane] > 0) {
                sample_lane(job, &batch, spans, lane, &block);
            }
        }
    }
}

void KERNEL(measure_strands)(void *user, size_t begin, size_t end, uint32_t thread) {
    const measure_job *job = user;
    strand_batch batch = start_batches(&job->pass, begin, end, thread);
    span *spans = spare_buffer(&batch, 0);
    while (next_batch(&batch)) {
        fit_spans(&batch, job->smooth, spans);
        for (size_t lane = 0; lane < LANES; lane++) {
            job->lengths[batch.curve[lane]] = length_of_lane(&batch, spans, lane);
        }
    }
}
