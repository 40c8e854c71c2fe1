/* Strands are composited front to back in pieces a few pixels long, so no sample needs a fragment
 * list, and hair behind opaque hair is never shaded.
 *
 * A tile's segments are bucket-sorted by the depth of their nearest point. Most are already
 * occluded when their bucket is reached, and are culled without loading their points. The others
 * become active: each draws its nearest piece and is queued again for the next, so pieces come in
 * depth order without being stored. */
#include "strands.h"

#include "strand_color.h"

#define PIECE_PIXELS 8.0f
#define FAINT 0.3f /* a piece that shows less than this gets one colour, not one at each end */

enum { MOST_PIECES = 4096, NONE = -1 };

typedef struct waiting_segment {
    binned entry;
    uint32_t batch;
} waiting_segment;

typedef struct active_segment {
    arc curve;  /* in the tile */
    quad color; /* where the last piece ended */
    strand_point start;
    int32_t next;
    uint16_t piece_count, pieces_done;
    bool has_color;
} active_segment;

/* ---- Drawing --------------------------------------------------------------------------------- */

static void draw_marker(const shot *picture, const active_segment *segment, tile *canvas) {
    quad color = marker_color(picture, segment->start);
    stroke line = segment->curve.chord;
    draw_capsule(canvas, (stroke){line.from, line.from}, color, color);
    if (segment->start.layer->kind == LAYER_MARKERS) {
        draw_capsule(canvas, (stroke){line.to, line.to}, color, color);
        line.from[3] *= 0.5f;
        line.to[3] *= 0.5f;
        draw_capsule(canvas, line, color, color);
    }
}

static quad color_along(const shot *picture, const active_segment *segment, float t) {
    /* Perspective correction: equal steps on the screen are not equal in the scene. */
    const stroke *chord = &segment->curve.chord;
    strand_point at = segment->start;
    at.t = t * chord->to[2] / lerp_float(chord->from[2], chord->to[2], t);
    return shade_hair(picture, at);
}

/* How far along the segment its nearest `pieces` reach. */
static inline float piece_end(const active_segment *segment, float pieces) {
    float share = pieces / (float)segment->piece_count;
    return segment->curve.chord.from[2] >= segment->curve.chord.to[2] ? share : 1 - share;
}

static void draw_next_piece(const shot *picture, active_segment *segment, tile *canvas) {
    float begin = piece_end(segment, (float)segment->pieces_done);
    float end = piece_end(segment, (float)++segment->pieces_done);
    stroke line = {arc_at(&segment->curve, begin), arc_at(&segment->curve, end)};
    float visibility = stroke_visibility(canvas, line);
    if (visibility >= FAINT) {
        quad first = segment->has_color ? segment->color : color_along(picture, segment, begin);
        segment->color = color_along(picture, segment, end);
        draw_stroke(canvas, line, first, segment->color);
    } else if (visibility > 0) {
        if (!segment->has_color) {
            segment->color = color_along(picture, segment, lerp_float(begin, end, 0.75f));
        }
        draw_stroke(canvas, line, segment->color, segment->color);
    }
    segment->has_color = visibility >= FAINT || (visibility > 0 && !segment->has_color);
}

/* ---- Waiting segments ------------------------------------------------------------------------ */

static inline int depth_bucket(const strand_queue *queue, float nearness, int earliest) {
    float behind = (queue->nearest - nearness) * queue->buckets_per_nearness;
    return clamp_to_int(behind, earliest, DEPTH_BUCKETS - 1);
}

/* Bucket 0 is for bonds and contacts, which show through all hair. */
static inline int first_bucket(const strand_queue *queue, const segment_batch *batch,
                               binned entry) {
    return batch->layer->kind == LAYER_MARKERS ? 0 : depth_bucket(queue, entry.nearness, 1);
}

/* Spreads the buckets over the tile's depth, and returns its number of segments. Some are left
 * for the far ends of the last segments. */
static size_t plan_buckets(const segments *strands, strand_queue *queue, const tile *canvas) {
    size_t count = 0;
    float nearest = 0;
    float farthest = INFINITY;
    for (size_t b = 0; b < strands->batch_count; b++) {
        const bins *listed = &strands->batches[b].bins;
        for (uint32_t i = listed->starts[canvas->index]; i < listed->starts[canvas->index + 1];
             i++) {
            nearest = max_float(nearest, listed->items[i].nearness);
            farthest = min_float(farthest, listed->items[i].nearness);
            count++;
        }
    }
    queue->nearest = nearest;
    queue->buckets_per_nearness = DEPTH_BUCKETS / (nearest - 0.8f * farthest);
    return count;
}

static void sort_waiting(const segments *strands, strand_queue *queue, const tile *canvas) {
    size_t *ends = queue->waiting_ends;
    memset(ends, 0, sizeof queue->waiting_ends);
    for (size_t b = 0; b < strands->batch_count; b++) {
        const segment_batch *batch = &strands->batches[b];
        const uint32_t *starts = batch->bins.starts + canvas->index;
        for (uint32_t i = starts[0]; i < starts[1]; i++) {
            ends[first_bucket(queue, batch, batch->bins.items[i]) + 1]++;
        }
    }
    for (int bucket = 0; bucket < DEPTH_BUCKETS; bucket++) {
        ends[bucket + 1] += ends[bucket];
    }
    for (size_t b = 0; b < strands->batch_count; b++) {
        const segment_batch *batch = &strands->batches[b];
        const uint32_t *starts = batch->bins.starts + canvas->index;
        for (uint32_t i = starts[0]; i < starts[1]; i++) {
            binned entry = batch->bins.items[i];
            queue->waiting[ends[first_bucket(queue, batch, entry)]++] =
                (waiting_segment){entry, (uint32_t)b};
        }
    }
}

/* ---- Active segments ------------------------------------------------------------------------- */

static inline void link_into(int32_t *list, active_segment *active, int32_t index) {
    active[index].next = *list;
    *list = index;
}

static inline void queue_next_piece(strand_queue *queue, int32_t index, int earliest) {
    const active_segment *segment = &queue->active[index];
    const stroke *chord = &segment->curve.chord;
    float middle = piece_end(segment, (float)segment->pieces_done + 0.5f);
    int bucket = depth_bucket(queue, lerp_float(chord->from[2], chord->to[2], middle), earliest);
    link_into(&queue->active_heads[bucket], queue->active, index);
}

/* NONE when there is no memory. */
static int32_t take_unused(mane_call *call, strand_queue *queue) {
    int32_t index = queue->first_unused;
    if (index != NONE) {
        queue->first_unused = queue->active[index].next;
        return index;
    }
    if (queue->active_count == queue->active_capacity) {
        size_t capacity = 2 * (size_t)queue->active_capacity + 1024;
        queue->active = mane_scratch_resize(call, queue->active, capacity, sizeof(active_segment));
        queue->active_capacity = (int32_t)capacity;
    }
    return queue->active ? queue->active_count++ : NONE;
}

static uint16_t count_pieces(const arc *curve, int samples) {
    quad span = curve->chord.to - curve->chord.from;
    float length = sqrtf(span[0] * span[0] + span[1] * span[1]);
    float for_length = length / max_float(PIECE_PIXELS * (float)samples, 4 * curve->chord.from[3]);
    float for_bends = 0.7f * sqrtf(sqrtf(quad_sum(curve->bends * curve->bends)));
    return (uint16_t)(1 + clamp_to_int(max_float(for_length, for_bends), 0, MOST_PIECES));
}

static bool activate(const segments *strands, strand_queue *queue, waiting_segment waiting,
                     int bucket, tile *canvas) {
    const segment_batch *batch = &strands->batches[waiting.batch];
    size_t item = waiting.entry.item;
    quad corner = {(float)canvas->left, (float)canvas->top, 0, 0};
    arc curve = segment_arc(strands, batch, item);
    curve.chord = (stroke){curve.chord.from - corner, curve.chord.to - corner};
    active_segment segment = {
        .curve = curve,
        .start = {batch->layer, (size_t)batch->curves[item], batch->first + item, 0},
        .piece_count = count_pieces(&curve, strands->picture->view->samples)};
    if (batch->layer->kind != LAYER_HAIR) {
        draw_marker(strands->picture, &segment, canvas);
        return true;
    }
    int32_t index = take_unused(strands->picture->call, queue);
    if (index == NONE) {
        return false;
    }
    __builtin_prefetch(&batch->layer->curves.P[segment.start.point]);
    queue->active[index] = segment;
    queue_next_piece(queue, index, bucket);
    return true;
}

static void draw_bucket(const shot *picture, strand_queue *queue, int bucket, tile *canvas) {
    while (queue->active_heads[bucket] != NONE) {
        int32_t index = queue->active_heads[bucket];
        active_segment *segment = &queue->active[index];
        queue->active_heads[bucket] = segment->next;
        draw_next_piece(picture, segment, canvas);
        if (segment->pieces_done < segment->piece_count) {
            queue_next_piece(queue, index, bucket);
        } else {
            link_into(&queue->first_unused, queue->active, index);
        }
    }
}

/* Drops the hidden segments of [begin, end), and fetches the others' points. Returns the new end.
 */
static size_t keep_visible(const segments *strands, waiting_segment *waiting, size_t begin,
                           size_t end, const tile *canvas) {
    size_t kept = begin;
    for (size_t i = begin; i < end; i++) {
        binned entry = waiting[i].entry;
        if (!is_hidden(canvas, entry.blocks, entry.nearness)) {
            const segment_batch *batch = &strands->batches[waiting[i].batch];
            __builtin_prefetch(&batch->places[entry.item - 1]);
            __builtin_prefetch(&batch->places[entry.item + 2]);
            __builtin_prefetch(&batch->curves[entry.item]);
            waiting[kept++] = waiting[i];
        }
    }
    return kept;
}

bool draw_strands(const segments *strands, strand_queue *queue, tile *canvas) {
    size_t count = plan_buckets(strands, queue, canvas);
    if (count == 0) {
        return true;
    }
    if (count > queue->waiting_capacity) {
        mane_scratch_free(strands->picture->call, queue->waiting);
        queue->waiting_capacity = 2 * count;
        queue->waiting = mane_scratch(strands->picture->call, 2 * count, sizeof(waiting_segment));
    }
    if (!queue->waiting) {
        return false;
    }
    sort_waiting(strands, queue, canvas);
    memset(queue->active_heads, NONE, sizeof queue->active_heads);
    queue->active_count = 0;
    queue->first_unused = NONE;
    for (int bucket = 0; bucket < DEPTH_BUCKETS; bucket++) {
        size_t begin = bucket > 0 ? queue->waiting_ends[bucket - 1] : 0;
        size_t end =
            keep_visible(strands, queue->waiting, begin, queue->waiting_ends[bucket], canvas);
        for (size_t i = begin; i < end; i++) {
            if (!activate(strands, queue, queue->waiting[i], bucket, canvas)) {
                return false;
            }
        }
        draw_bucket(strands->picture, queue, bucket, canvas);
    }
    return true;
}
