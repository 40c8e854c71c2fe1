/* Fits a strip through a lock. Its spine starts as the mean strand and becomes a principal curve of
 * the lock's points, so that it spans them from the first root to the last tip. The strip then
 * turns its face away from the skin, and arches over the hair beneath it. */
#include "cards.h"

#include "strands/sample.h"

#include <string.h>

enum {
    LOOKED_AT = 40,
    SAMPLES = 24,
    ROWS = MOST_SEGMENTS + 1,
    SMOOTHING_ROUNDS = 3,
    SPACING_STEPS = 64
};

/* In standard deviations of the hair about the card. */
#define HALF_WIDTH 2.2f
#define LIFT 0.6f
#define THICKNESS 2.0f

/* The pull towards a lock's broadest side, where that away from the skin is 1 at most. */
#define BROADSIDE 0.1f

/* Some of a lock's strands, evenly sampled. */
typedef struct cloud {
    vec3 points[LOOKED_AT][SAMPLES];
    card_place places[LOOKED_AT][SAMPLES];
    size_t count;
    float least_width;
} cloud;

static float ahead_of(const card_row *row, vec3 point) {
    return vec3_dot(vec3_sub(point, row->centre), row->along);
}

card_place place_on_card(const card *on, vec3 point, float near_row) {
    int32_t at = segment_at(on, near_row);
    float past = ahead_of(&on->rows[at], point);
    float past_next = ahead_of(&on->rows[at + 1], point);
    while (past_next > 0 && at + 1 < on->segments) {
        past = past_next;
        past_next = ahead_of(&on->rows[++at + 1], point);
    }
    while (past < 0 && at > 0) {
        past_next = past;
        past = ahead_of(&on->rows[--at], point);
    }
    const card_row *a = &on->rows[at];
    const card_row *b = a + 1;
    /* Inside a tight bend the rows' planes cross. */
    float t = past / max_float(past - past_next, 0.1f * on->length / (float)on->segments);
    float within = clamp_float(t, 0, 1);
    vec3 offset = vec3_sub(point, vec3_lerp(a->centre, b->centre, within));
    return (card_place){(float)at + t, vec3_dot(offset, vec3_lerp(a->side, b->side, within)),
                        vec3_dot(offset, vec3_lerp(a->normal, b->normal, within))};
}

static void gather_cloud(const curves_view *hair, const card *of, cloud *out) {
    out->count = of->strand_count < LOOKED_AT ? of->strand_count : LOOKED_AT;
    out->least_width = 1e-3f * strand_length(hair, (size_t)of->leader);
    for (size_t i = 0; i < out->count; i++) {
        size_t strand = (size_t)of->strands[i * of->strand_count / out->count];
        sample_strand(hair, strand, SAMPLES, out->points[i]);
        if (hair->width) {
            out->least_width = max_float(out->least_width, hair->width[hair->offsets[strand]]);
        }
    }
}

static void place_cloud(const card *on, cloud *hair) {
    for (size_t i = 0; i < hair->count; i++) {
        float row = 0;
        for (size_t k = 0; k < SAMPLES; k++) {
            hair->places[i][k] = place_on_card(on, hair->points[i][k], row);
            row = hair->places[i][k].row;
        }
    }
}

/* Gives the rows directions from their centres, and frames that do not twist. */
static void frame_rows(card *out) {
    card_row *rows = out->rows;
    int32_t last = out->segments;
    out->length = 1e-12f;
    for (int32_t i = 0; i <= last; i++) {
        card_row *row = &rows[i];
        vec3 chord = vec3_sub(rows[i + (i < last)].centre, rows[i - (i > 0)].centre);
        row->along = vec3_normalize_or(chord, i ? row[-1].along : (vec3){0, 0, 1});
        vec3 any = vec3_perpendicular(row->along);
        vec3 normal =
            i ? quat_rotate(quat_between(row[-1].along, row->along), row[-1].normal) : any;
        row->side = vec3_normalize_or(vec3_cross(row->along, normal), any);
        row->normal = vec3_cross(row->side, row->along);
        out->length += i ? vec3_distance(row->centre, row[-1].centre) : 0;
    }
}

/* Along the spine, or in line with its ends. */
static vec3 spine_at(const card *on, float row) {
    int32_t at = segment_at(on, row);
    return vec3_lerp(on->rows[at].centre, on->rows[at + 1].centre, row - (float)at);
}

/* `out` has a row for each sample. */
static void start_from_mean(card *out, const cloud *hair) {
    for (size_t k = 0; k < SAMPLES; k++) {
        vec3 sum = {0};
        for (size_t s = 1; s < hair->count; s++) {
            sum = vec3_add(sum, vec3_sub(hair->points[s][k], hair->points[0][k]));
        }
        out->rows[k] =
            (card_row){.centre = vec3_add_scaled(hair->points[0][k], sum, 1 / (float)hair->count)};
    }
    frame_rows(out);
}

/* The rows of the mean strand that span all roots and all but the stray tips. */
static vec2 find_span(const card *mean, const cloud *hair) {
    float last = (float)mean->segments;
    vec2 span = {0, last};
    float squares = 0;
    for (size_t s = 0; s < hair->count; s++) {
        float tip = place_on_card(mean, hair->points[s][SAMPLES - 1], last).row;
        span.x = min_float(span.x, place_on_card(mean, hair->points[s][0], 0).row);
        span.y = max_float(span.y, tip);
        squares += tip > last ? (tip - last) * (tip - last) : 0;
    }
    span.y = min_float(span.y, last + 3.5f * sqrtf(squares / (float)hair->count));
    return span;
}

/* Spaces the card's rows over that span, more closely where it bends. */
static void space_rows(card *out, const card *mean, vec2 span) {
    float costs[SPACING_STEPS + 1] = {0};
    float step = (span.y - span.x) / SPACING_STEPS;
    for (int i = 0; i < SPACING_STEPS; i++) {
        float row = span.x + step * ((float)i + 0.5f);
        const card_row *at = &mean->rows[segment_at(mean, row)];
        bool inside = row > 0 && row < (float)mean->segments;
        float bend = inside ? vec3_distance(at->along, at[1].along) * (float)mean->segments : 0;
        costs[i + 1] = costs[i] + sqrtf(1 + bend);
    }
    for (int32_t i = 0, k = 1; i <= out->segments; i++) {
        float wanted = costs[SPACING_STEPS] * (float)i / (float)out->segments;
        while (k < SPACING_STEPS && costs[k] < wanted) {
            k++;
        }
        float steps = (float)k - (costs[k] - wanted) / (costs[k] - costs[k - 1]);
        out->rows[i] = (card_row){.centre = spine_at(mean, span.x + step * steps)};
    }
    frame_rows(out);
}

/* Of the points near a row, in its plane. */
typedef struct moments {
    float weight, across, height, across_squared, height_squared;
} moments;

static void add_moments(moments *to, card_place place, float weight) {
    to->weight += weight;
    to->across += weight * place.across;
    to->height += weight * place.height;
    to->across_squared += weight * place.across * place.across;
    to->height_squared += weight * place.height * place.height;
}

/* The cloud must be placed. Weights become 1, or stay 0 for a row without points. */
static void measure_rows(const card *on, const cloud *hair, moments rows[ROWS]) {
    memset(rows, 0, ROWS * sizeof *rows);
    for (size_t i = 0; i < hair->count * SAMPLES; i++) {
        card_place place = hair->places[i / SAMPLES][i % SAMPLES];
        int32_t at = segment_at(on, place.row);
        float t = clamp_float(place.row - (float)at, 0, 1);
        add_moments(&rows[at], place, (1 - t) * (1 - t));
        add_moments(&rows[at + 1], place, t * t);
    }
    for (moments *row = rows; row <= rows + on->segments; row++) {
        float share = row->weight > 1e-6f ? 1 / row->weight : 0;
        *row = (moments){(float)(share > 0), row->across * share, row->height * share,
                         row->across_squared * share, row->height_squared * share};
    }
}

static void centre_rows(card *out, cloud *hair) {
    moments rows[ROWS];
    place_cloud(out, hair);
    measure_rows(out, hair, rows);
    for (int32_t i = 0; i <= out->segments; i++) {
        card_row *row = &out->rows[i];
        row->centre = vec3_add_scaled(vec3_add_scaled(row->centre, row->side, rows[i].across),
                                      row->normal, rows[i].height);
    }
    frame_rows(out);
}

/* Near the skin its normal at the roots says more than the way to its nearest point. */
static vec3 outward_at(const deck *all, const card *on, vec3 roots_normal, int32_t row,
                       bvh_hit *hit) {
    vec3 centre = on->rows[row].centre;
    if (row == 0 || !bvh_closest(&all->skin, centre, INFINITY, hit)) {
        return vec3_scale(roots_normal, row == 0 ? 1 : 0.2f);
    }
    vec3 away = vec3_add_scaled(vec3_sub(centre, hit->point), roots_normal, 0.02f * on->length);
    return vec3_normalize_or(away, roots_normal);
}

/* The way in which the lock is thinnest half way along, as x for `side` and z for `normal`. */
static vec3 thinnest_way(const card *on, const cloud *hair) {
    const card_row *row = &on->rows[on->segments / 2];
    vec3 doubled = {0}; /* the sum of the offsets, squared as complex numbers */
    for (size_t s = 0; s < hair->count; s++) {
        vec3 offset =
            vec3_sub(hair->points[s][on->segments / 2 * (SAMPLES - 1) / on->segments], row->centre);
        float x = vec3_dot(offset, row->side) / on->length;
        float z = vec3_dot(offset, row->normal) / on->length;
        doubled = vec3_add(doubled, (vec3){x * x - z * z, 0, 2 * x * z});
    }
    doubled = vec3_normalize_or(doubled, (vec3){1, 0, 0});
    return vec3_normalize_or((vec3){-doubled.z, 0, 1 + doubled.x}, (vec3){1, 0, 0});
}

/* The rows' frames do not twist, so directions in them can be averaged along the card. Hair that
 * stands straight out of the skin has no outer side, and shows its broadest. */
static void face_outward(const deck *all, card *out, const cloud *hair) {
    vec3 roots_normal = root_normal(&all->hair, (size_t)out->leader);
    vec3 facing[ROWS];
    vec3 mean = {0};
    bvh_hit hit = {0};
    int32_t last = out->segments;
    for (int32_t i = 0; i <= last; i++) {
        vec3 away = outward_at(all, out, roots_normal, i, &hit);
        facing[i] =
            (vec3){vec3_dot(away, out->rows[i].side), 0, vec3_dot(away, out->rows[i].normal)};
        mean = vec3_lerp(mean, facing[i], 1 / (float)(i + 1));
    }
    for (int round = 0; round < SMOOTHING_ROUNDS; round++) {
        vec3 before = facing[0];
        for (int32_t i = 0; i <= last; i++) {
            vec3 around = vec3_lerp(before, facing[i + (i < last)], 0.5f);
            before = facing[i];
            facing[i] = vec3_lerp(facing[i], around, 0.5f * min_float((float)last / 8, 1));
        }
    }
    vec3 thin = thinnest_way(out, hair);
    mean = vec3_add_scaled(mean, thin, vec3_dot(thin, mean) < 0 ? -BROADSIDE : BROADSIDE);
    for (int32_t i = 0; i <= last; i++) {
        card_row *row = &out->rows[i];
        vec3 turn = vec3_normalize_or(vec3_add_scaled(facing[i], mean, 0.2f), (vec3){0, 0, 1});
        row->normal = vec3_add_scaled(vec3_scale(row->side, turn.x), row->normal, turn.z);
        row->side = vec3_cross(row->along, row->normal);
    }
}

/* The middle rises to the lock's outer layer, and the edges stay in it, as a tile on a roof. */
static void shape_rows(card *out, cloud *hair) {
    moments rows[ROWS];
    place_cloud(out, hair);
    measure_rows(out, hair, rows);
    int32_t last = out->segments;
    for (int32_t i = 0; i <= last; i++) {
        card_row *row = &out->rows[i];
        const moments *before = &rows[i - (i > 0)];
        const moments *after = &rows[i + (i < last)];
        float around =
            (before->across_squared + rows[i].across_squared + after->across_squared) / 3;
        float depth = sqrtf(rows[i].height_squared);
        row->half_width =
            HALF_WIDTH * sqrtf(max_float(rows[i].across_squared, around)) + hair->least_width;
        for (int32_t c = 0; c <= out->columns; c++) {
            float x = out->columns > 1 ? 2 * (float)c / (float)out->columns - 1 : 0.5f;
            row->lift[c] = LIFT * depth * (2 - 3 * x * x);
        }
        out->width += 2 * row->half_width / (float)(last + 1);
        out->thickness += (THICKNESS * depth + hair->least_width) / (float)(last + 1);
    }
}

static void fit_range(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const deck *all = user;
    cloud hair;
    card_row rows[SAMPLES];
    card mean = {.segments = SAMPLES - 1, .rows = rows};
    for (card *one = all->cards + begin; one < all->cards + end; one++) {
        gather_cloud(&all->hair, one, &hair);
        start_from_mean(&mean, &hair);
        space_rows(one, &mean, find_span(&mean, &hair));
        centre_rows(one, &hair);
        face_outward(all, one, &hair);
        shape_rows(one, &hair);
    }
}

bool fit_cards(mane_call *call, const deck *all) {
    size_t row_count = 0;
    for (size_t i = 0; i < all->count; i++) {
        row_count += (size_t)all->cards[i].segments + 1;
    }
    card_row *rows = mane_scratch(call, row_count, sizeof *rows);
    for (size_t i = 0; rows && i < all->count; rows += all->cards[i++].segments + 1) {
        all->cards[i].rows = rows;
    }
    return rows && mane_parallel_for(call, all->count, 16, fit_range, (void *)all);
}
