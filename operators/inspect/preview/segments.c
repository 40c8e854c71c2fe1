#include "segments.h"

#include "arcs.h"
#include "values/scratch.h"

enum { PADDED_BATCH = BATCH_SIZE + 3 * MAX_LANES };

/* One thread's working memory. The points' arrays start one point before the batch. */
typedef struct binning {
    float x[PADDED_BATCH], y[PADDED_BATCH], nearness[PADDED_BATCH], radius[PADDED_BATCH];
    int32_t curves[PADDED_BATCH]; /* the strand of each point, or -1 */
    binned_segment *entries;
    int32_t *tiles; /* of each entry */
    size_t count, capacity;
} binning;

typedef struct binning_job {
    const segments *strands;
    binning **workers;
} binning_job;

/* Segments' bounds in the picture, and the tiles under them. */
typedef struct footprints {
    extents bounds;
    vfloat nearness;
    vint column, row, columns, rows;
} footprints;

static void project_batch(const shot *picture, const segment_batch *batch, binning *work) {
    const curves_view *curves = &batch->layer->curves;
    vint is_hair = vint_all(batch->layer->kind == LAYER_HAIR ? -1 : 0);
    work->x[0] = work->y[0] = work->nearness[0] = work->radius[0] = 0;
    for (size_t i = batch->first == 0; i < batch->count + MAX_LANES + 3; i += LANES) {
        size_t point = batch->first + i - 1;
        places seen = {0};
        if (point < curves->point_count) {
            size_t left = curves->point_count - point;
            vfloat width = curves->width ? load_floats(curves->width + point, left)
                                         : vfloat_all(picture->set->look.default_width);
            seen = project_points(picture, load_vec3s(curves->P + point, left), width, is_hair);
        }
        vfloat_store(work->x + i, seen.x);
        vfloat_store(work->y + i, seen.y);
        vfloat_store(work->nearness + i, seen.nearness);
        vfloat_store(work->radius + i, seen.radius);
    }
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

static void label_points(const segment_batch *batch, binning *work) {
    const curves_view *curves = &batch->layer->curves;
    size_t end = batch->count + MAX_LANES + 3;
    size_t i = batch->first == 0;
    work->curves[0] = -1;
    for (size_t curve = strand_of_point(curves, batch->first + i - 1); i < end; curve++) {
        bool exists = curve < curves->curve_count;
        size_t past = exists ? (size_t)curves->offsets[curve + 1] + 1 - batch->first : end;
        for (size_t at = i; at < past && at < end; at += LANES) {
            vint_store(work->curves + at, vint_all(exists ? (int32_t)curve : -1));
        }
        i = past;
    }
}

LANE_INLINE places load_places(const binning *work, size_t i) {
    return (places){vfloat_load(work->x + i), vfloat_load(work->y + i),
                    vfloat_load(work->nearness + i), vfloat_load(work->radius + i)};
}

LANE_INLINE vint tile_at(const tiling *tiles, vfloat sample, float offset, int count) {
    return vint_from_floats(vfloat_clamp(sample / (float)tiles->stride + offset, 0, (float)count));
}

LANE_INLINE footprints find_footprints(const shot *picture, const segment_batch *batch,
                                       const binning *work, size_t item) {
    bool dots = batch->layer->kind == LAYER_ROOTS;
    places points[] = {load_places(work, item), load_places(work, item + 1),
                       load_places(work, item + 2 - dots), load_places(work, item + 3)};
    vint curve = vint_load(work->curves + item + 1);
    arcs curves = arcs_through(picture, points, vint_load(work->curves + item) == curve,
                               vint_load(work->curves + item + 3) == curve);
    vint drawn = (vint_load(work->curves + item + 2 - dots) == curve) &
                 (lane_numbers() + (int32_t)item < (int32_t)batch->count) &
                 (curves.from.nearness > 0) & (curves.to.nearness > 0);
    vfloat wider = (vfloat_abs(curves.bend_x[0]) + vfloat_abs(curves.bend_x[1])) * (4.0f / 27);
    vfloat taller = (vfloat_abs(curves.bend_y[0]) + vfloat_abs(curves.bend_y[1])) * (4.0f / 27);
    extents chord = stroke_extents(curves.from, curves.to);
    footprints found = {.bounds = {chord.left - wider, chord.top - taller, chord.right + wider,
                                   chord.bottom + taller},
                        .nearness = vfloat_max(curves.from.nearness, curves.to.nearness)};
    const tiling *tiles = &picture->tiles;
    float apron = (float)tiles->apron;
    found.column = tile_at(tiles, found.bounds.left - apron, 0, tiles->columns);
    found.row = tile_at(tiles, found.bounds.top - apron, 0, tiles->rows);
    found.columns = tile_at(tiles, found.bounds.right + apron, 1, tiles->columns) - found.column;
    found.rows = tile_at(tiles, found.bounds.bottom + apron, 1, tiles->rows) - found.row;
    found.rows &= drawn & (found.columns > 0);
    return found;
}

static bool make_room(mane_call *call, binning *work) {
    if (work->count + MAX_LANES + MAX_LANES > work->capacity) {
        work->capacity = 2 * (work->capacity + BATCH_SIZE);
        work->entries =
            mane_scratch_resize(call, work->entries, work->capacity, sizeof *work->entries);
        work->tiles = mane_scratch_resize(call, work->tiles, work->capacity, sizeof *work->tiles);
    }
    return work->entries && work->tiles;
}

/* Enters the segments that reach `across` and `down` from their first tile. Returns whether there
 * are any. */
LANE_INLINE bool enter_segments(const tiling *tiles, const footprints *found, int across, int down,
                                uint32_t segment, binning *work) {
    chosen_lanes chosen = choose_lanes(vint_bits((found->columns > across) & (found->rows > down)));
    if (chosen.count == 0) {
        return false;
    }
    vint column = found->column + across;
    vint row = found->row + down;
    vfloat left = vfloat_from_ints(column * tiles->stride - tiles->apron);
    vfloat top = vfloat_from_ints(row * tiles->stride - tiles->apron);
    vint blocks = block_at(found->bounds.left - left) |
                  block_at(found->bounds.top - top) << BLOCK_BITS |
                  block_at(found->bounds.right - left) << 2 * BLOCK_BITS |
                  block_at(found->bounds.bottom - top) << 3 * BLOCK_BITS;
    vquat entries = {found->nearness, (vfloat)blocks,
                     (vfloat)((lane_numbers() + (int32_t)(segment % BATCH_SIZE)) |
                              (int32_t)(segment - segment % BATCH_SIZE)),
                     (vfloat)vint_load(work->curves + segment % BATCH_SIZE + 1)};
    append_quads(work->entries + work->count, entries, chosen);
    append_ints(work->tiles + work->count, row * tiles->columns + column, chosen);
    work->count += chosen.count;
    return true;
}

static bool enter_group(const segments *strands, uint32_t segment, binning *work) {
    const shot *picture = strands->picture;
    footprints found[GROUP_VECTORS];
    for (size_t v = 0; v < GROUP_VECTORS; v++) {
        found[v] = find_footprints(picture, &strands->batches[segment / BATCH_SIZE], work,
                                   segment % BATCH_SIZE + v * LANES);
    }
    for (int down = 0, across = 0;;) {
        if (!make_room(picture->call, work)) {
            return false;
        }
        bool entered = false;
        for (uint32_t v = 0; v < GROUP_VECTORS; v++) {
            entered |=
                enter_segments(&picture->tiles, &found[v], across, down, segment + v * LANES, work);
        }
        if (!entered && across == 0) {
            return true;
        }
        down += !entered;
        across = entered ? across + 1 : 0;
    }
}

static bool sort_by_tile(const shot *picture, const binning *work, segment_batch *batch) {
    size_t tile_count = (size_t)picture->tiles.columns * (size_t)picture->tiles.rows;
    uint32_t *starts = batch->starts =
        scratch_zeroed(picture->call, tile_count + 2, sizeof *starts);
    batch->items = mane_scratch(picture->call, work->count, sizeof *batch->items);
    if (!starts || !batch->items) {
        return false;
    }
    for (size_t i = 0; i < work->count; i++) {
        starts[work->tiles[i] + 2]++;
    }
    for (size_t i = 2; i < tile_count + 2; i++) {
        starts[i] += starts[i - 1];
    }
    for (size_t i = 0; i < work->count; i++) {
        batch->items[starts[work->tiles[i] + 1]++] = work->entries[i];
    }
    return true;
}

static bool bin_batch(const segments *strands, size_t index, binning *work) {
    segment_batch *batch = &strands->batches[index];
    project_batch(strands->picture, batch, work);
    label_points(batch, work);
    work->count = 0;
    for (size_t item = 0; item < batch->count; item += MAX_LANES) {
        if (!enter_group(strands, (uint32_t)(index * BATCH_SIZE + item), work)) {
            return false;
        }
    }
    return sort_by_tile(strands->picture, work, batch);
}

static void bin_batches(void *user, size_t begin, size_t end, uint32_t thread) {
    const binning_job *job = user;
    binning **work = &job->workers[thread];
    if (!*work) {
        *work = scratch_zeroed(job->strands->picture->call, 1, sizeof **work);
    }
    while (*work && begin < end && bin_batch(job->strands, begin, *work)) {
        begin++;
    }
}

bool KERNEL(bin_segments)(const shot *picture, segments *out) {
    mane_call *call = picture->call;
    const stage *set = picture->set;
    size_t most = 0;
    for (size_t i = 0; i < set->strand_layer_count; i++) {
        most += set->strands[i].curves.point_count / BATCH_SIZE + 1;
    }
    if (most > UINT32_MAX / BATCH_SIZE) {
        return mane_fail(call, "a picture holds at most 4 billion points; draw fewer inputs");
    }
    *out = (segments){picture, mane_scratch(call, most, sizeof(segment_batch)), 0};
    for (size_t i = 0; out->batches && i < set->strand_layer_count; i++) {
        size_t count = set->strands[i].curves.point_count;
        for (size_t first = 0; first < count; first += BATCH_SIZE) {
            out->batches[out->batch_count++] =
                (segment_batch){.layer = &set->strands[i],
                                .first = first,
                                .count = count - first < BATCH_SIZE ? count - first : BATCH_SIZE};
        }
    }
    binning_job job = {out, scratch_zeroed(call, call->thread_count, sizeof(binning *))};
    return out->batches && job.workers &&
           mane_parallel_for(call, out->batch_count, 1, bin_batches, &job);
}
