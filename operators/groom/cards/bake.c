/* Draws each lock into its card's tile. A strand is mostly thinner than a texel, so it adds the
 * area that it covers there, and strands in front count for more. No order of drawing is needed. */
#include "cards.h"

#include "images/image.h"
#include "images/png_file.h"
#include "math/portable_math.h"
#include "math/quad.h"
#include "math/random.h"
#include "values/attributes.h"
#include "values/named_sets.h"
#include "values/scratch.h"

enum { COLOR_MAP, NORMAL_MAP, DEPTH_MAP, MAP_COUNT, TILT_STREAM = 0x63617264 };
enum { COVER_STEPS = 1024, FULL_COVER = 8 };

static const size_t CHANNELS[MAP_COUNT] = {4, 3, 1};

/* In sRGB, as `preview` shows hair that has no colour. */
static const double BROWN[3] = {0.45, 0.27, 0.15};

/* The sine of the most that a strand's normal leans sideways, which breaks up highlights. */
#define TILT 0.45f

/* What a strand leaves in a texel: linear red, green, blue and depth, and the normal's x and y. */
typedef struct look {
    quad color;
    vec2 normal;
} look;

typedef struct texel {
    quad color;
    vec2 normal;
    float weight; /* that those two have been multiplied by */
    float cover;
} texel;

/* A strand's point, in the texels of a tile. */
typedef struct mark {
    float x, y, half_width;
    card_place place;
    quad color;
} mark;

typedef struct baking {
    mane_call *call;
    const deck *all;
    int32_t size;
    float width_scale, default_width, shadow;
    vec3 color;
    const vec3 *point_colors, *curve_colors;
    uint8_t *maps[MAP_COUNT];
    mane_array files[MAP_COUNT];
    srgb_table srgb;
    uint8_t alpha[COVER_STEPS + 1];
} baking;

static mark mark_point(const baking *job, const card *on, size_t strand, size_t point,
                       float near_row) {
    card_place place = place_on_card(on, job->all->hair.P[point], near_row);
    int32_t segment = segment_at(on, place.row);
    float half_card = lerp_float(on->rows[segment].half_width, on->rows[segment + 1].half_width,
                                 clamp_float(place.row - (float)segment, 0, 1));
    float texels_per_unit = (float)(on->tile_width - 2 * GUTTER) / (2 * half_card);
    const float *widths = job->all->hair.width;
    float width = max_float(widths ? widths[point] : job->default_width, 0) * job->width_scale;
    vec3 color = job->point_colors   ? job->point_colors[point]
                 : job->curve_colors ? job->curve_colors[strand]
                                     : job->color;
    float depth = clamp_float(0.5f + 0.5f * place.height / on->thickness, 0, 1);
    return (mark){0.5f * (float)on->tile_width - place.across * texels_per_unit,
                  GUTTER + place.row / (float)on->segments * (float)(on->tile_height - 2 * GUTTER),
                  0.5f * width * texels_per_unit, place, (quad){color.x, color.y, color.z, depth}};
}

/* Spreads `area` evenly from `left` to `right` in one row of texels. */
static void draw_span(texel *row, int32_t width, float left, float right, float area,
                      const look *paint) {
    float front = 0.3f + paint->color[3];
    float fourth_power = (front * front) * (front * front);
    float presence = fourth_power * fourth_power;
    float density = area / (right - left);
    left = max_float(left, 0);
    right = min_float(right, (float)width);
    for (int32_t x = clamp_to_int(left, 0, width); (float)x < right; x++) {
        float cover = density * (min_float(right, (float)x + 1) - max_float(left, (float)x));
        float weight = cover * presence;
        row[x].color += paint->color * weight;
        row[x].normal.x += paint->normal.x * weight;
        row[x].normal.y += paint->normal.y * weight;
        row[x].weight += weight;
        row[x].cover += cover;
    }
}

/* The card's normal, leant sideways and then turned square to the strand. */
static vec2 strand_normal(const card *on, const mark *a, const mark *b, float tilt) {
    const card_row *row = &on->rows[segment_at(on, a->place.row)];
    vec3 along = {a->place.across - b->place.across,
                  (a->place.row - b->place.row) * vec3_distance(row->centre, row[1].centre),
                  b->place.height - a->place.height};
    along = vec3_normalize_or(along, (vec3){0, 1, 0});
    vec3 normal = {tilt, 0, 1};
    normal = vec3_normalize_or(vec3_add_scaled(normal, along, -vec3_dot(normal, along)), normal);
    return (vec2){normal.x, normal.y};
}

static void draw_segment(const card *on, texel *tile, const mark *a, const mark *b, float tilt) {
    look paint = {.normal = strand_normal(on, a, b, tilt)};
    const mark *upper = a->y < b->y ? a : b;
    const mark *lower = a->y < b->y ? b : a;
    float drop = max_float(lower->y - upper->y, 1e-3f);
    float slope = (lower->x - upper->x) / drop;
    float slant = sqrtf(1 + slope * slope);
    float bottom = min_float(upper->y + drop, (float)on->tile_height);
    for (int32_t y = clamp_to_int(upper->y, 0, on->tile_height); (float)y < bottom; y++) {
        float from = max_float(upper->y, (float)y);
        float height = min_float(bottom, (float)y + 1) - from;
        float t = (from + 0.5f * height - upper->y) / drop;
        float x = lerp_float(upper->x, lower->x, t);
        float half_width = lerp_float(upper->half_width, lower->half_width, t);
        float reach = max_float(half_width, 0.5f) + 0.5f * fabsf(slope) * height;
        paint.color = upper->color + (lower->color - upper->color) * t;
        draw_span(tile + (size_t)y * (size_t)on->tile_width, on->tile_width, x - reach, x + reach,
                  2 * half_width * height * slant, &paint);
    }
}

static void draw_strand(const baking *job, const card *on, size_t strand, texel *tile) {
    const curves_view *hair = &job->all->hair;
    float tilt = TILT * (2 * random_unit(0, curve_id(hair, strand), TILT_STREAM) - 1);
    size_t first = (size_t)hair->offsets[strand];
    mark before = mark_point(job, on, strand, first, 0);
    for (size_t point = first + 1; point < (size_t)hair->offsets[strand + 1]; point++) {
        mark next = mark_point(job, on, strand, point, before.place.row);
        draw_segment(on, tile, &before, &next, tilt);
        before = next;
    }
}

static uint8_t to_byte(float share) {
    return (uint8_t)clamp_to_int(share * UINT8_MAX + 0.5f, 0, UINT8_MAX);
}

/* Texels without hair take `background`, so that filtering brings no dark fringe. The gutter is
 * clear. */
static void store_row(const baking *job, const card *on, int32_t y, const texel *row,
                      quad background) {
    size_t at = (size_t)(on->top + y) * (size_t)job->size + (size_t)on->left;
    bool inside = y >= GUTTER && y < on->tile_height - GUTTER;
    for (int32_t x = 0; x < on->tile_width; x++, at++) {
        float share = row[x].weight > 1e-12f ? 1 / row[x].weight : 0;
        quad color = share > 0 ? row[x].color * share : background;
        vec2 normal = {row[x].normal.x * share, row[x].normal.y * share};
        float cover = inside && x >= GUTTER && x < on->tile_width - GUTTER ? row[x].cover : 0;
        uint8_t *rgba = job->maps[COLOR_MAP] + 4 * at;
        float light = 1 - job->shadow * clamp_float(2 * (0.9f - color[3]), 0, 1);
        for (int c = 0; c < 3; c++) {
            rgba[c] = encode_srgb(&job->srgb, color[c] * light);
        }
        rgba[3] = job->alpha[clamp_to_int(cover * COVER_STEPS / FULL_COVER + 0.5f, 0, COVER_STEPS)];
        uint8_t *xyz = job->maps[NORMAL_MAP] + 3 * at;
        xyz[0] = to_byte(0.5f + 0.5f * normal.x);
        xyz[1] = to_byte(0.5f + 0.5f * normal.y);
        xyz[2] = to_byte(0.5f +
                         0.5f * sqrtf(max_float(1 - normal.x * normal.x - normal.y * normal.y, 0)));
        job->maps[DEPTH_MAP][at] = to_byte(color[3]);
    }
}

/* The mean colour of these texels, or `otherwise` if they have no hair. */
static quad mean_color(const texel *texels, size_t count, quad otherwise) {
    quad sum = {0};
    float weight = 0;
    for (size_t i = 0; i < count; i++) {
        sum += texels[i].color;
        weight += texels[i].weight;
    }
    return weight > 1e-12f ? sum / weight : otherwise;
}

static void bake_range(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const baking *job = user;
    for (const card *on = job->all->cards + begin; on < job->all->cards + end; on++) {
        size_t width = (size_t)on->tile_width;
        size_t count = width * (size_t)on->tile_height;
        texel *tile = scratch_zeroed(job->call, count, sizeof *tile);
        if (!tile) {
            return;
        }
        for (size_t i = 0; i < on->strand_count; i++) {
            draw_strand(job, on, (size_t)on->strands[i], tile);
        }
        quad background = mean_color(tile, count, quad_from_vec3(job->color));
        for (int32_t y = 0; y < on->tile_height; y++) {
            background = mean_color(tile + (size_t)y * width, width, background);
            store_row(job, on, y, tile + (size_t)y * width, background);
        }
        mane_scratch_free(job->call, tile);
    }
}

static void encode_map(void *user, size_t map, size_t end, uint32_t thread) {
    (void)end;
    (void)thread;
    baking *job = user;
    encode_png(job->call, "the atlas", job->maps[map], (size_t)job->size, (size_t)job->size,
               CHANNELS[map], &job->files[map]);
}

static const vec3 *colors_on(mane_call *call, const mane_value *hair, const char *domain) {
    const mane_array *colors = mane_get(call, hair, domain, "color");
    if (colors && (colors->scalar != MANE_F32 || colors->components != 3)) {
        mane_fail(call, "the hair's `color` must have three floats for each %s", domain);
        return NULL;
    }
    return colors ? colors->data : NULL;
}

/* Strands fall at random, so cover c leaves exp(-c) of a texel open. */
static void fill_tables(baking *job) {
    fill_srgb_table(&job->srgb);
    for (int i = 0; i <= COVER_STEPS; i++) {
        job->alpha[i] = to_byte(1 - (float)portable_exp(-(double)i * FULL_COVER / COVER_STEPS));
    }
}

/* What no tile covers is clear, flat and of the plain colour. */
static bool clear_maps(baking *job) {
    size_t count = (size_t)job->size * (size_t)job->size;
    const uint8_t blanks[MAP_COUNT][4] = {{encode_srgb(&job->srgb, job->color.x),
                                           encode_srgb(&job->srgb, job->color.y),
                                           encode_srgb(&job->srgb, job->color.z), 0},
                                          {128, 128, 255},
                                          {128}};
    for (size_t map = 0; map < MAP_COUNT; map++) {
        uint8_t *to = job->maps[map] = mane_scratch(job->call, count, CHANNELS[map]);
        if (!to) {
            return false;
        }
        size_t row = (size_t)job->size * CHANNELS[map];
        for (size_t i = 0; i < row; i++) {
            to[i] = blanks[map][i % CHANNELS[map]];
        }
        for (size_t y = 1; y < (size_t)job->size; y++) {
            memcpy(to + y * row, to, row);
        }
    }
    return true;
}

bool bake_atlas(mane_call *call, const deck *all, int32_t size, mane_value *mesh) {
    static const char *const names[MAP_COUNT] = {IMAGE_PREFIX "cards", NORMAL_IMAGE_PREFIX "cards",
                                                 DEPTH_IMAGE_PREFIX "cards"};
    baking job = {
        .call = call,
        .all = all,
        .size = size,
        .width_scale = param_float(call, "width_scale"),
        .shadow = param_float(call, "shadow"),
        .default_width = (float)(DEFAULT_WIDTH_CM * call->scene->units_per_cm),
        .color = {srgb_to_linear(BROWN[0]), srgb_to_linear(BROWN[1]), srgb_to_linear(BROWN[2])},
        .point_colors = colors_on(call, all->hair.value, MANE_POINT),
        .curve_colors = colors_on(call, all->hair.value, MANE_CURVE)};
    fill_tables(&job);
    bool ok = clear_maps(&job) && mane_parallel_for(call, all->count, 4, bake_range, &job) &&
              mane_parallel_for(call, MAP_COUNT, 1, encode_map, &job) && !mane_stopped(call);
    for (size_t map = 0; ok && map < MAP_COUNT; map++) {
        ok = add_copy(call, mesh, MANE_WHOLE, names[map], MANE_U8, 1, job.files[map].data,
                      job.files[map].count);
    }
    return ok;
}
