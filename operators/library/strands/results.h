/* How a kernel stores a batch of strands: from new segment directions, or from a displacement
 * ("shift") of each point. Roots never move. A strand's "course" is the polyline through its
 * displaced points. */
#ifndef MANE_STRANDS_RESULTS_H
#define MANE_STRANDS_RESULTS_H

#include "strands/batch.h"

/* As fractions of a strand's length: the error in a point's arc length above which it is slid along
 * the course, and the shortest segment of the course whose direction is trusted. */
#define SLIDE_TOLERANCE 0.005f
#define SHORTEST_STRETCH 1e-5f

/* Builds `result` from the roots outwards. It accumulates displacements rather than positions, so
 * an unchanged strand keeps its exact bits. */
typedef struct rebuilding {
    const vvec3 *P;
    vvec3 *result;
    vvec3 shift;
} rebuilding;

LANE_INLINE rebuilding start_rebuilding(const strand_batch *batch) {
    batch->result[0] = batch->P[0];
    return (rebuilding){batch->P, .result = batch->result};
}

/* Call one of these two for each i in turn, from 1. */
LANE_INLINE void shift_point(rebuilding *strands, size_t i, vvec3 shift) {
    strands->shift = shift;
    strands->result[i] = vvec3_add(strands->P[i], shift);
}

LANE_INLINE void change_segment(rebuilding *strands, size_t i, vvec3 change) {
    shift_point(strands, i, vvec3_add(strands->shift, change));
}

/* Ends a kernel that has left the new points in `result`. */
LANE_INLINE void store_result(const strand_batch *batch) {
    if (batch->pass->reflected) {
        reflect_points(batch->result, batch->point_count);
    }
}

/* The loops are kept short so that the square roots and divisions of several points pipeline. */
LANE_INLINE void measure_directions(const strand_batch *batch, vfloat *sizes) {
    const vvec3 *directions = batch->result;
    for (size_t i = 1, count = batch->point_count; i < count; i++) {
        sizes[i] = vvec3_length(directions[i]);
    }
}

static inline void store_measured(const strand_batch *batch, vfloat *sizes) {
    const vvec3 *directions = batch->result;
    const vfloat *lengths = batch->length;
    size_t point_count = batch->point_count;
    vfloat *scales = sizes;
    for (size_t i = 1; i < point_count; i++) {
        scales[i] = vfloat_where(sizes[i] > 1e-15f, lengths[i] / sizes[i]);
    }
    rebuilding strands = start_rebuilding(batch);
    for (size_t i = 1; i < point_count; i++) {
        vvec3 change = vvec3_sub(vvec3_scale(directions[i], scales[i]), segment_at(batch, i));
        change_segment(&strands, i, vvec3_where(scales[i] > 0, change));
    }
    store_result(batch);
}

/* Stores the strands, taking `result[i]` as the direction of the segment that ends at point i. The
 * segment gets `length[i]`; one with no direction stays as it is. Overwrites `u`. */
static inline void store_directions(const strand_batch *batch) {
    measure_directions(batch, batch->u);
    store_measured(batch, batch->u);
}

/* Converts the shifts in `result` into the segments of the course, and measures those. Returns
 * whether any point's arc length has changed by more than the tolerance. */
LANE_INLINE bool measure_course(const strand_batch *batch, vfloat *sizes) {
    vvec3 *result = batch->result;
    vvec3 previous = {0};
    vfloat own = {0};
    vfloat course = {0};
    vfloat worst = {0};
    for (size_t i = 1, count = batch->point_count; i < count; i++) {
        vvec3 shift = result[i];
        result[i] = vvec3_add(segment_at(batch, i), vvec3_sub(shift, previous));
        previous = shift;
        sizes[i] = vvec3_length(result[i]);
        own += batch->length[i];
        course += sizes[i];
        worst = vfloat_max(worst, vfloat_abs(own - course));
    }
    return vint_any(worst > SLIDE_TOLERANCE * batch->strand_length);
}

LANE_INLINE void trace_course(const strand_batch *batch, const vfloat *sizes, vquat *corners,
                              vquat *stretches) {
    vfloat shortest = SHORTEST_STRETCH * batch->strand_length;
    const vvec3 *steps = batch->result;
    vquat corner = {0};
    corners[0] = corner;
    for (size_t i = 1, count = batch->point_count; i < count; i++) {
        vvec3 step = steps[i];
        vvec3 heading = vvec3_scale(step, 1 / sizes[i]);
        vfloat from = vfloat_select(sizes[i] > shortest, corner.w, vfloat_all(INFINITY));
        stretches[i] = (vquat){heading.x, heading.y, heading.z, from};
        corner = vquat_add(corner, (vquat){step.x, step.y, step.z, sizes[i]});
        corners[i] = corner;
    }
}

/* The point of the course at a given arc length, which lies on segment `first` or a later one. Past
 * its end the course is extended in a straight line. */
LANE_INLINE vvec3 follow_course(const vquat *corners, const vquat *stretches, size_t first,
                                size_t count, vfloat along, vvec3 place) {
    for (size_t k = first; k < count && lanes_above(along, corners[k - 1].w); k++) {
        vvec3 on_stretch = vvec3_add_scaled(vquat_vector(corners[k - 1]),
                                            vquat_vector(stretches[k]), along - stretches[k].w);
        place = vvec3_select(along > stretches[k].w, on_stretch, place);
    }
    return place;
}

/* For each stretch, the arc length at which the first usable one from there on starts. */
LANE_INLINE void find_usable_starts(const vquat *stretches, size_t count, vfloat *starts) {
    vfloat start = vfloat_all(INFINITY);
    for (size_t i = count; i-- > 1;) {
        starts[i] = start = vfloat_min(start, stretches[i].w);
    }
}

/* Slides the points along the course to their original arc lengths. Past its end they go in the
 * direction `onward`, in the lanes where that is not zero. Overwrites `sizes`. */
static inline void slide_along_course(const strand_batch *batch, vfloat *sizes, vvec3 onward) {
    /* A corner's w is its arc length. Stretch i is the segment that ends at corner i: a unit
     * direction, and in w the arc length at its start, or infinity if it is too short to use. */
    vquat *corners = spare_buffer(batch, 0);
    vquat *stretches = spare_buffer(batch, 1);
    trace_course(batch, sizes, corners, stretches);
    size_t count = batch->point_count;
    vfloat end =
        vfloat_select(vvec3_dot(onward, onward) > 0, corners[count - 1].w, vfloat_all(INFINITY));
    stretches[count] = (vquat){onward.x, onward.y, onward.z, end};
    vfloat *starts = sizes;
    find_usable_starts(stretches, count, starts);
    vfloat tolerance = SLIDE_TOLERANCE * batch->strand_length;
    vfloat own = {0};
    vvec3 previous_slide = {0};
    for (size_t i = 1, first = 1; i < count; i++) {
        own += batch->length[i];
        vfloat error = own - corners[i].w;
        vfloat along = own - vfloat_times_sign(tolerance, error);
        /* An ended strand must not hold `first` back, or a long one takes quadratic time. */
        vint ended = row_counts(batch->rows) <= (int32_t)i;
        vint slides = (vfloat_abs(error) > tolerance) & ~ended;
        along = vfloat_select(slides, along, corners[i].w);
        /* The margin covers rounding, by which `along` might fall back. */
        while (first + 1 < count && (lanes_above(along - tolerance, starts[first + 1]) |
                                     vint_bits(ended)) == ALL_LANES) {
            first++;
        }
        vvec3 corner = vquat_vector(corners[i]);
        vvec3 place = follow_course(corners, stretches, first, count + 1, along, corner);
        vvec3 slide = vvec3_where(slides, vvec3_sub(place, corner));
        batch->result[i] = vvec3_add(batch->result[i], vvec3_sub(slide, previous_slide));
        previous_slide = slide;
    }
}

/* Stores the strands, taking `result[i]` as the displacement of point i. To keep its length, a
 * strand is resampled along the course at its original arc lengths, so it may end before or after
 * the course does. Aiming each segment at its own displaced point (follow-the-leader) would instead
 * fold a strand that is too long, and straighten the curls of one that is too short. */
static inline void store_shifted_onward(const strand_batch *batch, bool maintain_length,
                                        vvec3 onward) {
    vvec3 *result = batch->result;
    size_t point_count = batch->point_count;
    if (!maintain_length) {
        rebuilding strands = start_rebuilding(batch);
        for (size_t i = 1; i < point_count; i++) {
            shift_point(&strands, i, result[i]);
        }
        store_result(batch);
        return;
    }
    /* A repeated tip must not lengthen the course, whatever shift it was given. */
    result[0] = (vvec3){0};
    pad_rows(batch->rows, 3, &result->x);
    vfloat *sizes = batch->u;
    if (measure_course(batch, sizes)) {
        slide_along_course(batch, sizes, onward);
        measure_directions(batch, sizes);
    }
    store_measured(batch, sizes);
}

static inline void store_shifted(const strand_batch *batch, bool maintain_length) {
    store_shifted_onward(batch, maintain_length, (vvec3){0});
}

#endif
