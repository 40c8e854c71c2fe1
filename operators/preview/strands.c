/* Strands are blended front to back in pieces a few pixels long, so no sample keeps a list of
 * fragments, and hair behind an opaque layer of other hair is never shaded.
 *
 * A tile's segments wait in buckets by depth. A segment whose turn has come draws its nearest
 * piece and queues again for the next, so pieces are in order without ever being stored, and most
 * segments are found to be hidden before they are cut up at all. */
#include "strands.h"

#include "common/random.h"

#define PIECE_PIXELS 8.0f
#define PAINTED_SHINE 0.3f /* highlights would hide the colours of an attribute */

enum { MOST_PIECES = 4096, VARIATION_STREAM = 0x70727330, NONE = -1 };

static const float4 root_color = {1.0f, 0.45f, 0.05f, 0};

typedef struct queued_segment {
    arc curve;    /* in the tile */
    float4 color; /* where the last piece ended */
    const segment_batch *batch;
    int32_t next;
    uint16_t item;
    uint16_t piece_count, pieces_done;
    bool has_color;
} queued_segment;

/* ---- Shading --------------------------------------------------------------------------------- */

static float4 painted_color(const paint *source, size_t curve, size_t point, float t) {
    if (source->domain == ON_CURVES) {
        return paint_at(source, curve);
    }
    float4 color = paint_at(source, point);
    return t > 0 ? float4_lerp(color, paint_at(source, point + 1), t) : color;
}

/* Four numbers in [-1, 1) that belong to a strand. */
static float4 strand_traits(int32_t id) {
    uint64_t bits = random_bits(0, id, VARIATION_STREAM);
    int4 parts = {(uint16_t)bits, (uint16_t)(bits >> 16), (uint16_t)(bits >> 32),
                  (uint16_t)(bits >> 48)};
    return __builtin_convertvector(parts, float4) * 0x1p-15f - 1;
}

/* Varies the pigment, so that lighter strands are also more golden. */
static float4 varied_color(float4 color, float lightening) {
    float4 paler = float4_sqrt(color);
    return lightening > 0 ? color * float4_lerp(float4_all(1), 1 + 1.6f * (1 - paler), lightening)
                          : color * float4_lerp(float4_all(1), 0.5f * paler, -lightening);
}

static vec3 tangent_at(const curves_view *curves, size_t curve, size_t point, float t,
                       bool smooth) {
    const vec3 *P = curves->P + point;
    vec3 chord = vec3_sub(P[1], P[0]);
    if (smooth) {
        bool before = point > (size_t)curves->offsets[curve];
        bool after = point + 2 < (size_t)curves->offsets[curve + 1];
        chord = vec3_lerp(vec3_sub(P[1], P[before ? -1 : 0]), vec3_sub(P[after ? 2 : 1], P[0]), t);
    }
    return vec3_normalize_or(chord, (vec3){0, 1, 0});
}

static float4 shade_hair(const shot *picture, const queued_segment *segment, float t) {
    const look *style = &picture->set->look;
    const strand_layer *layer = segment->batch->layer;
    const curves_view *curves = &layer->curves;
    size_t point = segment->batch->first + segment->item;
    size_t curve = (size_t)segment->batch->curves[segment->item];
    /* Equal steps on the screen are not equal in the scene. */
    const stroke *chord = &segment->curve.chord;
    t *= chord->to[2] / lerp_float(chord->from[2], chord->to[2], t);
    float4 traits = strand_traits(curve_id(curves, curve));
    fiber hair = {.position = vec3_lerp(curves->P[point], curves->P[point + 1], t),
                  .tangent = tangent_at(curves, curve, point, t, style->smooth),
                  .roughness = style->roughness,
                  .shine = style->shine * (1 + 0.4f * traits[3]),
                  .tilt = 0.07f * traits[1],
                  .glint = 0.4f + 1.8f * traits[2] * traits[2]};
    if (layer->paint.array) {
        hair.color = painted_color(&layer->paint, curve, point, t);
        hair.shine *= PAINTED_SHINE;
    } else {
        float u = ((float)(point - (size_t)curves->offsets[curve]) + t) /
                  (float)(curve_point_count(curves, curve) - 1);
        hair.color = varied_color(float4_lerp(style->root_color, style->tip_color, u * u),
                                  style->color_variation * traits[0]);
    }
    return shade_fiber(picture->lights, &hair);
}

/* Roots and markers are unlit, and not dimmed by the exposure. */
static void draw_marker(const shot *picture, const queued_segment *segment, tile *canvas) {
    const strand_layer *layer = segment->batch->layer;
    size_t point = segment->batch->first + segment->item;
    size_t curve = (size_t)segment->batch->curves[segment->item];
    float4 color = layer->paint.array ? painted_color(&layer->paint, curve, point, 0) : root_color;
    color /= picture->set->look.gain;
    stroke line = segment->curve.chord;
    draw_capsule(canvas, (stroke){line.from, line.from}, color, color);
    if (layer->kind == LAYER_MARKERS) {
        draw_capsule(canvas, (stroke){line.to, line.to}, color, color);
        line.from[3] *= 0.5f;
        line.to[3] *= 0.5f;
        draw_capsule(canvas, line, color, color);
    }
}

/* ---- Order ----------------------------------------------------------------------------------- */

/* How far along the segment its nearest `pieces` reach. */
static inline float piece_end(const queued_segment *segment, float pieces) {
    float share = pieces / (float)segment->piece_count;
    return segment->curve.chord.from[2] >= segment->curve.chord.to[2] ? share : 1 - share;
}

/* Bucket 0 is for markers, which show through all hair. */
static inline void enqueue(strand_queue *queue, int32_t index, int earliest) {
    queued_segment *segment = &queue->entries[index];
    const stroke *chord = &segment->curve.chord;
    float middle = piece_end(segment, (float)segment->pieces_done + 0.5f);
    float behind = queue->nearest - lerp_float(chord->from[2], chord->to[2], middle);
    int bucket =
        segment->batch->layer->kind == LAYER_MARKERS
            ? 0
            : clamp_to_int(behind * queue->buckets_per_nearness, earliest, DEPTH_BUCKETS - 1);
    segment->next = queue->heads[bucket];
    queue->heads[bucket] = index;
}

static bool make_room(mane_call *call, strand_queue *queue, size_t more) {
    if (queue->count + more > INT32_MAX) {
        return mane_fail(call, "too many segments fall on one part of the picture; zoom in, or "
                               "lower the scene's density");
    }
    if (queue->count + more > queue->capacity) {
        queue->capacity = 2 * (queue->count + more);
        queue->entries =
            mane_scratch_resize(call, queue->entries, queue->capacity, sizeof(queued_segment));
    }
    return queue->capacity == 0 || queue->entries;
}

static uint16_t count_pieces(const arc *curve, int samples) {
    float4 span = curve->chord.to - curve->chord.from;
    float length = sqrtf(span[0] * span[0] + span[1] * span[1]);
    float for_length = length / max_float(PIECE_PIXELS * (float)samples, 4 * curve->chord.from[3]);
    float for_bends = 0.7f * sqrtf(sqrtf(float4_sum(curve->bends * curve->bends)));
    return (uint16_t)(1 + clamp_to_int(max_float(for_length, for_bends), 0, MOST_PIECES));
}

/* Collects the segments that no mesh hides, and queues them. */
static bool fill_queue(const segments *strands, strand_queue *queue, const tile *canvas) {
    float4 corner = {(float)canvas->left, (float)canvas->top, 0, 0};
    float nearest = 0;
    float farthest = INFINITY;
    queue->count = 0;
    for (size_t b = 0; b < strands->batch_count; b++) {
        const segment_batch *batch = &strands->batches[b];
        const uint32_t *starts = batch->bins.starts + canvas->index;
        if (!make_room(strands->picture->call, queue, starts[1] - starts[0])) {
            return false;
        }
        for (uint32_t i = starts[0]; i < starts[1]; i++) {
            arc curve = segment_arc(strands, batch, batch->bins.items[i]);
            curve.chord = (stroke){curve.chord.from - corner, curve.chord.to - corner};
            float4 low;
            float4 high;
            arc_bounds(&curve, &low, &high);
            if (!is_hidden(canvas, low, high)) {
                nearest = max_float(nearest, high[2]);
                farthest = min_float(farthest, low[2]);
                queue->entries[queue->count++] = (queued_segment){
                    .curve = curve,
                    .batch = batch,
                    .item = batch->bins.items[i],
                    .piece_count = count_pieces(&curve, strands->picture->view->samples)};
            }
        }
    }
    queue->nearest = nearest;
    queue->buckets_per_nearness = DEPTH_BUCKETS / max_float(nearest - farthest, 1e-6f * nearest);
    memset(queue->heads, NONE, sizeof queue->heads);
    for (size_t i = 0; i < queue->count; i++) {
        enqueue(queue, (int32_t)i, 1);
    }
    return true;
}

/* Returns whether the segment has more to draw. */
static bool draw_next_piece(const shot *picture, queued_segment *segment, tile *canvas) {
    float4 low;
    float4 high;
    if (segment->pieces_done == 0) {
        arc_bounds(&segment->curve, &low, &high);
        if (is_hidden(canvas, low, high)) {
            return false;
        }
    }
    float begin = piece_end(segment, (float)segment->pieces_done);
    float end = piece_end(segment, (float)++segment->pieces_done);
    stroke line = {arc_at(&segment->curve, begin), arc_at(&segment->curve, end)};
    stroke_bounds(line, &low, &high);
    bool shows = !is_hidden(canvas, low, high) && stroke_shows(canvas, line);
    if (shows) {
        float4 first = segment->has_color ? segment->color : shade_hair(picture, segment, begin);
        segment->color = shade_hair(picture, segment, end);
        draw_stroke(canvas, line, first, segment->color);
    }
    segment->has_color = shows;
    return segment->pieces_done < segment->piece_count;
}

bool draw_strands(const segments *strands, strand_queue *queue, tile *canvas) {
    if (!fill_queue(strands, queue, canvas)) {
        return false;
    }
    for (int bucket = 0; queue->count > 0 && bucket < DEPTH_BUCKETS; bucket++) {
        while (queue->heads[bucket] != NONE) {
            int32_t index = queue->heads[bucket];
            queued_segment *segment = &queue->entries[index];
            queue->heads[bucket] = segment->next;
            if (segment->batch->layer->kind != LAYER_HAIR) {
                draw_marker(strands->picture, segment, canvas);
            } else if (draw_next_piece(strands->picture, segment, canvas)) {
                enqueue(queue, index, bucket);
            }
        }
    }
    return true;
}
