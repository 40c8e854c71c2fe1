#include "segments.h"

#define NEAREST_DEPTH 1e-3f /* of the distance to the focus */
#define MARKER_LIFT 1.004f  /* in nearness, so that a dot on a surface is not half sunk in it */

/* A point behind the camera gets nearness 0. */
static quad project_point(const shot *picture, const strand_layer *layer, size_t point) {
    const camera *view = picture->view;
    const look *style = &picture->set->look;
    vec3 place = camera_homogeneous(view, layer->curves.P[point]);
    if (!(place.z > NEAREST_DEPTH * view->focus)) {
        return (quad){0};
    }
    float nearness = 1 / place.z;
    quad projected = {place.x * nearness, place.y * nearness, nearness, 0};
    if (layer->kind == LAYER_HAIR) {
        float width = strand_width(style, &layer->curves, point) * view->focal * nearness;
        projected[3] = 0.5f * max_float(width, style->min_width * (float)view->samples);
    } else {
        projected[2] *= MARKER_LIFT;
        projected[3] = 0.5f * style->marker_size * (float)view->samples;
    }
    return projected;
}

/* How the tangent from `before` to `after` differs from the chord between them. Beside a much
 * longer segment it is shortened, or the curve would loop. */
static inline quad bend_between(quad before, quad after, quad chord) {
    quad tangent = 0.5f * (after - before);
    float squared = tangent[0] * tangent[0] + tangent[1] * tangent[1];
    float longest = 2.25f * (chord[0] * chord[0] + chord[1] * chord[1]);
    return (squared > longest ? tangent * sqrtf(longest / squared) : tangent) - chord;
}

arc segment_arc(const segments *strands, const segment_batch *batch, size_t item) {
    const quad *places = batch->places + item;
    const int32_t *ends = batch->layer->curves.offsets + batch->curves[item];
    ptrdiff_t point = (ptrdiff_t)(batch->first + item);
    arc curve = {.chord = {places[0], places[point + 1 < ends[1]]}};
    if (strands->picture->set->look.smooth) {
        quad chord = curve.chord.to - curve.chord.from;
        bool before = point > ends[0] && places[-1][2] > 0;
        bool after = point + 2 < ends[1] && places[2][2] > 0;
        quad first = before ? bend_between(places[-1], places[1], chord) : (quad){0};
        quad second = after ? bend_between(places[0], places[2], chord) : (quad){0};
        curve.bends = __builtin_shufflevector(first, second, 0, 1, 4, 5);
    }
    return curve;
}

static size_t strand_of_point(const curves_view *curves, size_t point) {
    size_t low = 0;
    size_t high = curves->curve_count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *((size_t)curves->offsets[middle] <= point ? &low : &high) = middle;
    }
    return low;
}

static bool project_batch(const shot *picture, segment_batch *batch) {
    const curves_view *curves = &batch->layer->curves;
    quad *places = mane_scratch(picture->call, batch->count + 3, sizeof *places);
    batch->curves = mane_scratch(picture->call, batch->count, sizeof *batch->curves);
    if (!places || !batch->curves) {
        return false;
    }
    batch->places = places + 1;
    for (size_t i = batch->first == 0;
         i < batch->count + 3 && batch->first + i <= curves->point_count; i++) {
        places[i] = project_point(picture, batch->layer, batch->first + i - 1);
    }
    size_t curve = strand_of_point(curves, batch->first);
    for (size_t i = 0; i < batch->count; i++) {
        while ((size_t)curves->offsets[curve + 1] <= batch->first + i) {
            curve++;
        }
        batch->curves[i] = (int32_t)curve;
    }
    return true;
}

static footprint segment_footprint(const segments *strands, const segment_batch *batch,
                                   size_t item) {
    const strand_layer *layer = batch->layer;
    bool is_tip = batch->first + item + 1 == (size_t)layer->curves.offsets[batch->curves[item] + 1];
    if (is_tip && layer->kind != LAYER_ROOTS) {
        return NO_FOOTPRINT;
    }
    arc curve = segment_arc(strands, batch, item);
    if (!(curve.chord.from[2] > 0 && curve.chord.to[2] > 0)) {
        return NO_FOOTPRINT;
    }
    footprint bounds = stroke_bounds(curve.chord);
    quad bends = quad_max(curve.bends, -curve.bends) * (4.0f / 27);
    quad bulge = {bends[0] + bends[2], bends[1] + bends[3], 0, 0};
    return (footprint){bounds.low - bulge, bounds.high + bulge};
}

static void bin_batches(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const segments *strands = user;
    const shot *picture = strands->picture;
    footprint *bounds = mane_scratch(picture->call, BATCH_SIZE, sizeof *bounds);
    for (size_t b = begin; bounds && b < end && project_batch(picture, &strands->batches[b]); b++) {
        segment_batch *batch = &strands->batches[b];
        for (size_t i = 0; i < batch->count; i++) {
            bounds[i] = segment_footprint(strands, batch, i);
        }
        fill_bins(picture, bounds, batch->count, &batch->bins);
    }
    mane_scratch_free(picture->call, bounds);
}

bool bin_segments(const shot *picture, segments *out) {
    const stage *set = picture->set;
    size_t most = 0;
    for (size_t i = 0; i < set->strand_layer_count; i++) {
        most += set->strands[i].curves.point_count / BATCH_SIZE + 1;
    }
    *out = (segments){picture, mane_scratch(picture->call, most, sizeof(segment_batch)), 0};
    for (size_t i = 0; out->batches && i < set->strand_layer_count; i++) {
        size_t count = set->strands[i].curves.point_count;
        for (size_t first = 0; first < count; first += BATCH_SIZE) {
            out->batches[out->batch_count++] =
                (segment_batch){.layer = &set->strands[i],
                                .first = first,
                                .count = count - first < BATCH_SIZE ? count - first : BATCH_SIZE};
        }
    }
    return out->batches && mane_parallel_for(picture->call, out->batch_count, 1, bin_batches, out);
}
