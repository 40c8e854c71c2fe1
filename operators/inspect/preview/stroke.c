/* Antialiased lines with analytic coverage. A strand is usually far thinner than a sample. Its
 * stroke steps along the major axis and divides each step's exact area among the samples that it
 * passes between, so coverage sums to the true area at any angle, without noise. Wide strands are
 * drawn as capsules.
 *
 * Coverage comes first and colour afterwards, so only the strokes that show are shaded, and many
 * at once. Each pass runs over one flat list, which leaves few branches to mispredict. */
#include "stroke.h"

#include "arcs.h"
#include "strand_color.h"

#define WIDEST_THIN_RADIUS 1.0f
#define FAINT 0.3f /* a stroke that gives no sample more gets one colour, not one at each end */

/* A visit holds the block, the stroke, and the lines of the veil's `centers` that run along the
 * stroke and across it. */
enum { STROKE_SHIFT = 10, ALONG_SHIFT = 16, ACROSS_SHIFT = 22, IS_CAPSULE = 1 << 28, FIELD = 63 };

/* The most blocks that a thin stroke touches in one column along its way. */
enum { BLOCKS_ACROSS = 3 };

/* Thin strokes as steps along their longer axes. Values are at `start`, with their changes. */
typedef struct walks {
    float low[STROKE_BATCH], high[STROKE_BATCH]; /* steps whose middles lie between are taken */
    float start[STROKE_BATCH], share_step[STROKE_BATCH];
    float middle[STROKE_BATCH], slope[STROKE_BATCH];
    float nearness[STROKE_BATCH], nearness_step[STROKE_BATCH];
    float half[STROKE_BATCH], half_step[STROKE_BATCH]; /* of the width, across the axis */
    float reach[STROKE_BATCH]; /* across the axis, from the middle of a column of blocks */
    float nearest[STROKE_BATCH];
    int32_t first_column[STROKE_BATCH], columns[STROKE_BATCH];
    int32_t steep[STROKE_BATCH], is_capsule[STROKE_BATCH];
} walks;

static inline size_t block_of(int32_t visit) {
    return (size_t)visit & ((1 << STROKE_SHIFT) - 1);
}

static inline size_t stroke_of(int32_t visit) {
    return (size_t)visit >> STROKE_SHIFT & FIELD;
}

LANE_INLINE void plan_walks(const piece *pieces, size_t i, walks *out) {
    size_t spacing = sizeof(piece) / sizeof(float);
    vquat from = load_spaced(&pieces[i].from, spacing);
    vquat to = load_spaced(&pieces[i].to, spacing);
    vint steep = vfloat_abs(to.y - from.y) > vfloat_abs(to.x - from.x);
    vfloat start = vfloat_select(steep, from.y, from.x);
    vfloat stop = vfloat_select(steep, to.y, to.x);
    vfloat middle = vfloat_select(steep, from.x, from.y);
    vfloat share_step = 1 / (stop - start);
    vfloat slope = (vfloat_select(steep, to.x, to.y) - middle) * share_step;
    vfloat slant = vfloat_sqrt(1 + slope * slope);
    vfloat widest = vfloat_max(from.w, to.w);
    vint begin = vint_from_floats(vfloat_clamp(vfloat_min(start, stop) + 0.5f, 0, TILE_SIZE));
    vint end = vint_from_floats(vfloat_clamp(vfloat_max(start, stop) + 0.5f, 0, TILE_SIZE));
    vfloat_store(out->low + i, vfloat_from_ints(begin));
    vfloat_store(out->high + i, vfloat_from_ints(end));
    vfloat_store(out->start + i, start);
    vfloat_store(out->share_step + i, share_step);
    vfloat_store(out->middle + i, middle);
    vfloat_store(out->slope + i, slope);
    vfloat_store(out->nearness + i, from.z);
    vfloat_store(out->nearness_step + i, (to.z - from.z) * share_step);
    vfloat_store(out->half + i, from.w * slant);
    vfloat_store(out->half_step + i, (to.w - from.w) * share_step * slant);
    vfloat_store(out->reach + i, 0.5f * (BLOCK_SIZE - 1) * vfloat_abs(slope) +
                                     vfloat_max(widest * slant, vfloat_all(0.5f)));
    vfloat_store(out->nearest + i, vfloat_max(from.z, to.z));
    vint_store(out->first_column + i, begin / BLOCK_SIZE);
    vint_store(out->columns + i, (end > begin) & ((end - 1) / BLOCK_SIZE - begin / BLOCK_SIZE + 1));
    vint_store(out->steep + i, steep);
    vint is_marker = load_spaced(&pieces[i].begin, spacing).x == ON_MARKER;
    vint_store(out->is_capsule + i, (widest > WIDEST_THIN_RADIUS) | is_marker);
}

/* ---- The blocks under each stroke ------------------------------------------------------------ */

/* Both list from `count` on, and return the new count. */
static inline size_t list_thin(const walks *paths, size_t i, int32_t *visits, size_t count) {
    int32_t steep = paths->steep[i];
    int32_t column_step = 1 + (steep & (TILE_BLOCKS - 1)) + (1 << ALONG_SHIFT);
    int32_t row_step = 1 + (~steep & (TILE_BLOCKS - 1)) + (1 << ACROSS_SHIFT);
    int32_t base = (int32_t)i << STROKE_SHIFT | (steep & TILE_BLOCKS) << ALONG_SHIFT |
                   (~steep & TILE_BLOCKS) << ACROSS_SHIFT;
    for (int32_t first = 0; first < BLOCKS_ACROSS * paths->columns[i]; first += LANES) {
        vint candidate = lane_numbers() + first;
        vint onward =
            vint_from_floats((vfloat_from_ints(candidate) + 0.5f) * (1.0f / BLOCKS_ACROSS));
        vint column = onward + paths->first_column[i];
        vfloat along = (vfloat_from_ints(column) + 0.5f) * (float)BLOCK_SIZE - paths->start[i];
        vfloat middle = paths->middle[i] + paths->slope[i] * along;
        vint row = block_at(middle - paths->reach[i]) + (candidate - BLOCKS_ACROSS * onward);
        vint touched = (onward < paths->columns[i]) & (row < TILE_BLOCKS) &
                       (vfloat_from_ints(row * BLOCK_SIZE) < middle + paths->reach[i]);
        chosen_lanes chosen = choose_lanes(vint_bits(touched));
        append_ints(visits + count, base + column * column_step + row * row_step, chosen);
        count += chosen.count;
    }
    return count;
}

static size_t list_capsule(const piece *line, size_t i, int32_t *visits, size_t count) {
    quad high = quad_max(line->from, line->to);
    float reach = high[3] + 0.5f;
    quad corners =
        __builtin_shufflevector(quad_min(line->from, line->to) - reach, high + reach, 0, 1, 4, 5);
    quad_ints blocks = __builtin_convertvector(
        quad_clamp(corners * (1.0f / BLOCK_SIZE), 0, TILE_BLOCKS - 1), quad_ints);
    for (int32_t row = blocks[1]; row <= blocks[3]; row++) {
        for (int32_t column = blocks[0]; column <= blocks[2]; column++) {
            visits[count++] = (row * TILE_BLOCKS + column) | (int32_t)i << STROKE_SHIFT |
                              column << ALONG_SHIFT | (TILE_BLOCKS + row) << ACROSS_SHIFT |
                              IS_CAPSULE;
        }
    }
    return count;
}

static size_t list_visits(stroke_batch *batch, const walks *paths, const veil *hair) {
    size_t count = 0;
    for (size_t i = 0; i < batch->count; i++) {
        count = paths->is_capsule[i] ? list_capsule(&batch->pieces[i], i, batch->visits, count)
                                     : list_thin(paths, i, batch->visits, count);
    }
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        int32_t visit = batch->visits[i];
        batch->visits[kept] = visit;
        kept += is_open(&hair->cover[block_of(visit)], paths->nearest[stroke_of(visit)]);
    }
    return kept;
}

/* ---- Coverage -------------------------------------------------------------------------------- */

typedef struct fragments {
    vint inside;
    vfloat coverage, nearness;
    vfloat share; /* of the way along the stroke */
    vfloat brightness;
} fragments;

LANE_INLINE fragments thin_fragments(const walks *paths, size_t i, vfloat along, vfloat across) {
    vfloat steps = along - paths->start[i];
    vfloat half = paths->half[i] + paths->half_step[i] * steps;
    vfloat away = vfloat_abs(paths->middle[i] + paths->slope[i] * steps - across);
    vfloat overlap = vfloat_max(half + 0.5f, vfloat_all(1)) - away;
    return (fragments){.inside = (along > paths->low[i]) & (along < paths->high[i]) & (overlap > 0),
                       .coverage = vfloat_min(overlap, vfloat_all(1)) *
                                   vfloat_min(half + half, vfloat_all(1)),
                       .nearness = paths->nearness[i] + paths->nearness_step[i] * steps,
                       .share = steps * paths->share_step[i],
                       .brightness = vfloat_all(1)};
}

/* Darker edges make it look round, and separate it from the strands behind. */
LANE_INLINE fragments capsule_fragments(const piece *line, vfloat x, vfloat y) {
    quad span = line->to - line->from;
    float per_squared = 1 / max_float(span[0] * span[0] + span[1] * span[1], 1e-12f);
    x -= line->from[0];
    y -= line->from[1];
    vfloat share = vfloat_clamp((x * span[0] + y * span[1]) * per_squared, 0, 1);
    x -= span[0] * share;
    y -= span[1] * share;
    vfloat squared = x * x + y * y;
    vfloat radius = line->from[3] + span[3] * share;
    vfloat within = radius + 0.5f - vfloat_sqrt(squared);
    vfloat outwards = vfloat_min(squared / (radius * radius), vfloat_all(1));
    return (fragments){.inside = within > 0,
                       .coverage = vfloat_min(within, vfloat_min(2 * radius, vfloat_all(1))),
                       .nearness = line->from[2] + span[2] * share,
                       .share = share,
                       .brightness = 1.15f - 0.45f * outwards};
}

/* Lowers a block's transmittance, notes the weights, and raises the stroke's `most`. */
LANE_INLINE void cover_block(const stroke_batch *batch, const walks *paths, int32_t visit,
                             bool is_capsule, float weights[2][BLOCK_SAMPLES], vfloat *most,
                             veil *hair) {
    block_cover *block = &hair->cover[block_of(visit)];
    EACH_LANE
    for (size_t at = 0; at < BLOCK_SAMPLES; at += LANES) {
        vfloat along = vfloat_load(hair->centers[visit >> ALONG_SHIFT & FIELD] + at);
        vfloat across = vfloat_load(hair->centers[visit >> ACROSS_SHIFT & FIELD] + at);
        fragments found = is_capsule
                              ? capsule_fragments(&batch->pieces[stroke_of(visit)], along, across)
                              : thin_fragments(paths, stroke_of(visit), along, across);
        vfloat clear = vfloat_load(block->clear + at);
        vint shows = found.inside & (found.nearness > vfloat_load(block->barrier + at)) &
                     (clear >= OPAQUE_ENOUGH);
        vfloat taken = vfloat_where(shows, found.coverage * clear);
        vfloat weight = is_capsule ? taken * found.brightness : taken;
        vfloat_store(block->clear + at, clear - taken);
        vfloat_store(weights[0] + at, weight);
        vfloat_store(weights[1] + at, vfloat_where(shows, weight * found.share));
        *most = vfloat_max(*most, taken);
    }
}

/* Finds how many colours each stroke needs: none if it is hidden, and one if it is faint. */
static void cover_blocks(stroke_batch *batch, const walks *paths, size_t count, size_t *needed,
                         veil *hair) {
    vfloat most[STROKE_BATCH] = {0};
    for (size_t i = 0; i < count; i++) {
        int32_t visit = batch->visits[i];
        if (visit & IS_CAPSULE) {
            cover_block(batch, paths, visit, true, batch->weights[i], &most[stroke_of(visit)],
                        hair);
        } else {
            cover_block(batch, paths, visit, false, batch->weights[i], &most[stroke_of(visit)],
                        hair);
        }
    }
    for (size_t i = 0; i < batch->count; i++) {
        needed[i] = (size_t)vint_any(most[i] > 0) + vint_any(most[i] > FAINT);
    }
}

/* ---- Colour ---------------------------------------------------------------------------------- */

/* Finds each stroke's colour at its start, and by how much that changes up to its end. */
static void shade_strokes(const segments *strands, const stroke_batch *batch, const size_t *needed,
                          quad ends[STROKE_BATCH][2]) {
    strand_point points[2 * STROKE_BATCH + 1];
    points[0] = (strand_point){0};
    quad colors[2 * STROKE_BATCH + MAX_LANES];
    size_t count = 0;
    for (size_t i = 0; i < batch->count; i++) {
        const piece *line = &batch->pieces[i];
        bool clearly = needed[i] == 2;
        float first = lerp_float(line->begin, line->end, 0.5f * (float)!clearly);
        points[count] = (strand_point){line->segment, line->curve, first};
        points[count + 1] = (strand_point){line->segment, line->curve, line->end};
        count += needed[i];
    }
    KERNEL(color_strands)(strands, points, count, colors);
    colors[count] = (quad){0};
    for (size_t i = 0, at = 0; i < batch->count; i++) {
        bool clearly = needed[i] == 2;
        ends[i][0] = colors[at];
        ends[i][1] = colors[at + clearly] - colors[at];
        at += needed[i];
    }
}

static void color_blocks(const stroke_batch *batch, size_t count, quad ends[STROKE_BATCH][2],
                         veil *hair) {
    for (size_t i = 0; i < count; i++) {
        int32_t visit = batch->visits[i];
        const quad *color = ends[stroke_of(visit)];
        EACH_LANE
        for (size_t at = 0; at < BLOCK_SAMPLES; at += LANES) {
            vfloat weight = vfloat_load(batch->weights[i][0] + at);
            vfloat late = vfloat_load(batch->weights[i][1] + at);
#pragma GCC unroll 3
            for (int c = 0; c < 3; c++) {
                float *sum = hair->color[block_of(visit)][c] + at;
                vfloat_store(sum, vfloat_load(sum) + (weight * color[0][c] + late * color[1][c]));
            }
        }
    }
}

void KERNEL(draw_strokes)(const segments *strands, stroke_batch *batch, veil *hair) {
    walks paths;
    memset(batch->pieces + batch->count, 0, (STROKE_BATCH - batch->count) * sizeof(piece));
    for (size_t i = 0; i < batch->count; i += LANES) {
        plan_walks(batch->pieces, i, &paths);
    }
    size_t needed[STROKE_BATCH];
    size_t count = list_visits(batch, &paths, hair);
    cover_blocks(batch, &paths, count, needed, hair);
    quad ends[STROKE_BATCH][2];
    shade_strokes(strands, batch, needed, ends);
    color_blocks(batch, count, ends, hair);
    batch->count = 0;
}
