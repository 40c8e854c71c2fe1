/* Strands are composited front to back in pieces a few pixels long, so no sample needs a fragment
 * list, and hair behind opaque hair is never shaded.
 *
 * A tile's segments are bucket-sorted by the depth of their nearest point, and taken in waves. Most
 * are already occluded when their wave comes, and are culled without loading their points. The
 * others are cut into pieces, which wait in a queue until no later segment can be in front. */
#include "strands.h"

#include "arcs.h"

enum { WAVE = 512 };

/* ---- Waiting segments ------------------------------------------------------------------------ */

/* Spreads the buckets over the tile's depth, and returns its number of segments. Some are left
 * for the far ends of the last segments. */
static size_t plan_buckets(const segments *strands, piece_queue *queue, const tile *canvas) {
    size_t count = 0;
    float nearest = 0;
    float farthest = INFINITY;
    for (size_t b = 0; b < strands->batch_count; b++) {
        const segment_batch *batch = &strands->batches[b];
        const uint32_t *starts = batch->starts + canvas->index;
        for (uint32_t i = starts[0]; i < starts[1]; i++) {
            nearest = max_float(nearest, batch->items[i].nearness);
            farthest = min_float(farthest, batch->items[i].nearness);
        }
        count += starts[1] - starts[0];
    }
    queue->nearest = nearest;
    queue->buckets_per_nearness = DEPTH_BUCKETS / (nearest - 0.8f * farthest);
    return count;
}

static inline int first_bucket(const piece_queue *queue, const strand_layer *layer,
                               float nearness) {
    return layer->kind == LAYER_MARKERS ? 0 : depth_bucket(queue, nearness);
}

static void sort_waiting(const segments *strands, strand_work *work, const tile *canvas) {
    size_t ends[DEPTH_BUCKETS + 1] = {0};
    for (size_t b = 0; b < strands->batch_count; b++) {
        const segment_batch *batch = &strands->batches[b];
        const uint32_t *starts = batch->starts + canvas->index;
        for (uint32_t i = starts[0]; i < starts[1]; i++) {
            ends[first_bucket(&work->queue, batch->layer, batch->items[i].nearness) + 1]++;
        }
    }
    for (int bucket = 0; bucket < DEPTH_BUCKETS; bucket++) {
        ends[bucket + 1] += ends[bucket];
    }
    for (size_t b = 0; b < strands->batch_count; b++) {
        const segment_batch *batch = &strands->batches[b];
        const uint32_t *starts = batch->starts + canvas->index;
        for (uint32_t i = starts[0], end = starts[1]; i < end; i++) {
            binned_segment entry = batch->items[i];
            work->waiting[ends[first_bucket(&work->queue, batch->layer, entry.nearness)]++] = entry;
        }
    }
}

/* ---- Culling --------------------------------------------------------------------------------- */

/* `open` has a word for each row of blocks, with a bit for each block. Clears those in which
 * nothing at `nearness` or behind can show. */
static void close_blocks(const veil *hair, float nearness, int32_t open[TILE_BLOCKS]) {
    for (size_t row = 0; row < TILE_BLOCKS; row++) {
        int32_t still = 0;
        for (uint32_t bits = (uint32_t)open[row]; bits; bits &= bits - 1) {
            int column = __builtin_ctz(bits);
            still |= is_open(&hair->cover[row * TILE_BLOCKS + (size_t)column], nearness) << column;
        }
        open[row] = still;
    }
}

LANE_INLINE vint may_show(const int32_t open[TILE_BLOCKS], vint blocks) {
    int32_t field = (1 << BLOCK_BITS) - 1;
    vint top = blocks >> BLOCK_BITS & field;
    vint bottom = blocks >> 3 * BLOCK_BITS & field;
    vint columns = {0};
    for (int row = 0; row < TILE_BLOCKS; row++) {
        columns |= (top <= row) & (bottom >= row) & open[row];
    }
    vint under = (2 << (blocks >> 2 * BLOCK_BITS & field)) - (1 << (blocks & field));
    return (columns & under) != 0;
}

/* Copies the segments that may show, and returns their number. */
static size_t keep_visible(const int32_t open[TILE_BLOCKS], const binned_segment *wave,
                           size_t count, binned_segment *kept) {
    size_t kept_count = 0;
    for (size_t i = 0; i < count; i += LANES) {
        vquat entries = quads_to_lanes(wave + i);
        uint32_t bits = vint_bits(may_show(open, (vint)entries.y)) & first_lanes(count - i);
        chosen_lanes chosen = choose_lanes(bits);
        append_quads(kept + kept_count, entries, chosen);
        kept_count += chosen.count;
    }
    return kept_count;
}

/* Neighbours on the screen are far apart in memory. */
LANE_INLINE void prefetch_segment(const segments *strands, binned_segment entry) {
    const strand_layer *layer = layer_of_segment(strands, entry.segment);
    size_t point = point_of_segment(strands, entry.segment);
    __builtin_prefetch(layer->curves.P + point - (point > 0));
    __builtin_prefetch(layer->curves.P + point + 3);
    __builtin_prefetch(layer->curves.offsets + entry.curve);
    if (layer->curves.id) {
        __builtin_prefetch(layer->curves.id + entry.curve);
    }
    if (layer->clump_id) {
        __builtin_prefetch(layer->clump_id + entry.curve);
    }
    if (layer->curves.width) {
        __builtin_prefetch(layer->curves.width + point);
    }
}

/* ---- Drawing --------------------------------------------------------------------------------- */

static bool queue_wave(const segments *strands, const binned_segment *wave, size_t count,
                       const tile *canvas, strand_work *work) {
    binned_segment kept[WAVE + MAX_LANES];
    count = keep_visible(work->open, wave, count, kept);
    size_t fetched = 0;
    for (size_t i = 0; i < count; i += MAX_LANES) {
        for (; fetched < count && fetched < i + MAX_LANES + MAX_LANES; fetched++) {
            prefetch_segment(strands, kept[fetched]);
        }
        size_t size = count - i < MAX_LANES ? count - i : MAX_LANES;
        if (!KERNEL(queue_pieces)(strands, kept + i, size, canvas, &work->queue)) {
            return false;
        }
    }
    return true;
}

/* Takes the pieces of the buckets before `end`. The last few stay in the batch. */
static void draw_buckets(const segments *strands, int end, strand_work *work) {
    piece_queue *queue = &work->queue;
    stroke_batch *strokes = &work->strokes;
    for (; queue->first_bucket < end; queue->first_bucket++) {
        for (int32_t index = queue->heads[queue->first_bucket]; index != NO_PIECE;) {
            strokes->pieces[strokes->count++] = queue->pieces[index];
            int32_t next = queue->next[index];
            queue->next[index] = queue->first_unused;
            queue->first_unused = index;
            index = next;
            if (strokes->count == STROKE_BATCH) {
                KERNEL(draw_strokes)(strands, strokes, &work->hair);
            }
        }
    }
}

static bool draw_waves(const segments *strands, size_t count, const tile *canvas,
                       strand_work *work) {
    piece_queue *queue = &work->queue;
    memset(queue->heads, NO_PIECE, sizeof queue->heads);
    queue->count = queue->first_bucket = 0;
    queue->first_unused = NO_PIECE;
    work->strokes.count = 0;
    for (size_t row = 0; row < TILE_BLOCKS; row++) {
        work->open[row] = (1 << TILE_BLOCKS) - 1;
    }
    for (size_t i = 0; i < count; i += WAVE) {
        const binned_segment *wave = work->waiting + i;
        const strand_layer *layer = layer_of_segment(strands, wave->segment);
        int bucket = first_bucket(queue, layer, wave->nearness);
        draw_buckets(strands, bucket, work);
        /* A bucket early, for rounding. The first real one also holds what lies before it. */
        float behind = bucket > 2 ? (float)(bucket - 1) / queue->buckets_per_nearness : 0;
        close_blocks(&work->hair, queue->nearest - behind, work->open);
        if (!queue_wave(strands, wave, count - i < WAVE ? count - i : WAVE, canvas, work)) {
            return false;
        }
    }
    draw_buckets(strands, DEPTH_BUCKETS, work);
    KERNEL(draw_strokes)(strands, &work->strokes, &work->hair);
    return true;
}

bool KERNEL(draw_strands)(const segments *strands, strand_work *work, tile *canvas, bool *drawn) {
    mane_call *call = strands->picture->call;
    size_t count = plan_buckets(strands, &work->queue, canvas);
    *drawn = count > 0;
    if (count == 0) {
        return true;
    }
    if (!work->waiting || count + MAX_LANES > work->waiting_capacity) {
        mane_scratch_free(call, work->waiting);
        work->waiting_capacity = 2 * count + MAX_LANES;
        work->waiting = mane_scratch(call, work->waiting_capacity, sizeof *work->waiting);
    }
    if (!work->waiting) {
        return false;
    }
    sort_waiting(strands, work, canvas);
    memset(work->waiting + count, 0, MAX_LANES * sizeof *work->waiting);
    clear_veil(&work->hair, canvas);
    if (!draw_waves(strands, count, canvas, work)) {
        return false;
    }
    lay_veil(&work->hair, canvas);
    return true;
}
