/* Each brush moves points as it likes. The strand is then given its length back, and is lifted out
 * of the body. */
#include "reshape.h"

#include <string.h>

/* The curve attribute `part` on either side of a parting. */
enum { LEFT_PART = 101, RIGHT_PART = 102 };

/* How far a full dab goes towards its goal. */
#define PUFF_RATE 0.15f
#define PINCH_RATE 0.25f
#define PART_RATE 0.3f
#define SMOOTH_RATE 0.5f
/* The least weight at which `part` throws a strand over. */
#define THROWING 0.2f
/* Of the distance that the brush travels. */
#define GROWTH 0.5f

static float effect_on(const brushed *strand, size_t point, float rate) {
    return flow_of(strand->touch, rate * strand->touch->strength * strand->weights[point]);
}

/* Under a projected brush, far points move further, so that all keep up with it on the screen. */
static void drag(const brushed *strand) {
    const dab *touch = strand->touch;
    vec3 *tip = &strand->P[strand->count - 1];
    bool grabs = touch->of->brush == GRAB;
    if (grabs && touch->is_first) {
        *strand->goal = *tip;
        return;
    }
    *tip = grabs ? *strand->goal : *tip;
    for (size_t i = 1; i < strand->count; i++) {
        float depth = vec3_dot(vec3_sub(strand->P[i], touch->eye), touch->sight);
        float scale = touch->of->projected && touch->depth > 0 ? depth / touch->depth : 1;
        strand->P[i] = vec3_add_scaled(strand->P[i], vec3_sub(touch->to, touch->from),
                                       scale * touch->strength * strand->weights[i]);
    }
    *strand->goal = *tip;
    if (touch->of->keeps_length && grabs) {
        reach_for(strand->P, strand->count, strand->lengths, *tip);
    } else if (touch->of->keeps_length) {
        draw_after(strand->P, strand->lengths, strand->strongest);
    }
}

static void pinch(const brushed *strand) {
    const dab *touch = strand->touch;
    float reach = touch->of->inverted ? touch->of->radius : -touch->of->radius;
    for (size_t i = 1; i < strand->count; i++) {
        if (strand->weights[i] > 0) {
            strand->P[i] = vec3_add_scaled(strand->P[i], seen_by(touch, strand->P[i]),
                                           reach * effect_on(strand, i, PINCH_RATE));
        }
    }
}

static vec3 way_of(const brushed *strand, size_t end) {
    return vec3_normalize_or(vec3_sub(strand->before[end], strand->before[end - 1]),
                             strand->normal);
}

static void turn_segment(const brushed *strand, size_t end, vec3 goal, float share) {
    vec3 way = way_of(strand, end);
    strand->P[end] =
        vec3_add_scaled(strand->P[end - 1], vec3_normalize_or(vec3_lerp(way, goal, share), way),
                        strand->lengths[end]);
}

static void puff(const brushed *strand) {
    vec3 goal = vec3_scale(strand->normal, strand->touch->of->inverted ? -1 : 1);
    for (size_t i = 1; i < strand->count; i++) {
        turn_segment(strand, i, goal, effect_on(strand, i, PUFF_RATE));
    }
}

/* Towards the segments before and after, and the other strands unless they run the other way. */
static void smooth(const brushed *strand) {
    for (size_t i = 1; i < strand->count; i++) {
        vec3 way = way_of(strand, i);
        vec3 flow = strand->flow[(i - 1) * FLOW_STEPS / (strand->count - 1)];
        vec3 goal = vec3_add(way_of(strand, i > 1 ? i - 1 : i),
                             way_of(strand, i + 1 < strand->count ? i + 1 : i));
        goal = vec3_add_scaled(goal, flow, vec3_dot(flow, way) > 0 ? 0.5f : 0);
        turn_segment(strand, i, vec3_normalize_or(goal, way), effect_on(strand, i, SMOOTH_RATE));
    }
}

static float aside_of(const brushed *strand, size_t point, vec3 side) {
    return vec3_dot(vec3_sub(strand->P[point], strand->P[0]), side);
}

/* Each strand leaves for its root's side of the line. One that has fallen across is thrown back at
 * once, as its mirror image: half way there it would be inside the head. */
static void part(const brushed *strand) {
    const dab *touch = strand->touch;
    bool is_left = vec3_dot(vec3_sub(strand->P[0], touch->to), strand->left) >= 0;
    vec3 side = vec3_scale(strand->left, is_left ? 1 : -1);
    float lean = 0;
    for (size_t i = 1; i < strand->count; i++) {
        lean += aside_of(strand, i, side);
    }
    if (vec3_dot(side, side) == 0 ||
        (lean < 0 && touch->strength * strand->weights[0] < THROWING)) {
        return;
    }
    float arc = 0;
    for (size_t i = 1; i < strand->count; i++) {
        arc += strand->lengths[i];
        float aside = aside_of(strand, i, side);
        float thrown = lean < 0 ? -aside : aside;
        float wanted = max_float(thrown, min_float(0.95f * arc, touch->of->radius));
        wanted = lerp_float(thrown, wanted, effect_on(strand, 0, PART_RATE));
        strand->P[i] = vec3_add_scaled(strand->P[i], side, wanted - aside);
    }
    strand->saved->part = is_left ? LEFT_PART : RIGHT_PART;
}

/* Along the same curve, with each point at the same share of the length. */
static void set_length(const brushed *strand, float length, float wanted) {
    wanted = max_float(wanted, min_float(strand->shortest, length));
    if (!(fabsf(wanted - length) > 1e-4f * length) || length == 0) {
        return;
    }
    chain_walk walk = {strand->before, .count = strand->count};
    float arc = 0;
    for (size_t i = 1; i < strand->count; i++) {
        arc += strand->lengths[i];
        strand->P[i] = walk_to(&walk, arc * (wanted / length));
    }
}

/* The arc length at which the strand first enters the brush. */
static float entry_into_brush(const brushed *strand) {
    float arc = 0;
    vec3 from = seen_by(strand->touch, strand->P[0]);
    for (size_t i = 1; i < strand->count && vec3_dot(from, from) >= 1; i++) {
        vec3 to = seen_by(strand->touch, strand->P[i]);
        vec3 nearest = vec3_lerp(from, to, nearest_along(from, to));
        if (vec3_dot(nearest, nearest) < 1) {
            vec3 way = vec3_sub(to, from);
            float a = vec3_dot(way, way);
            float b = vec3_dot(from, way);
            float root = sqrtf(max_float(b * b - a * (vec3_dot(from, from) - 1), 0));
            return arc + strand->lengths[i] * (-b - root) / a;
        }
        arc += strand->lengths[i];
        from = to;
    }
    return arc;
}

static void move_points(const brushed *strand, float length) {
    const dab *touch = strand->touch;
    float growth = GROWTH * touch->share * touch->of->radius / DABS_PER_RADIUS * touch->strength *
                   strand->weights[strand->strongest];
    switch ((sculpt_brush)touch->of->brush) {
    case LENGTHEN:
        set_length(strand, length, touch->of->inverted ? length - growth : length + growth);
        break;
    case CUT:
        set_length(strand, length,
                   lerp_float(length, entry_into_brush(strand), flow_of(touch, touch->strength)));
        break;
    case SMOOTH:
        smooth(strand);
        break;
    case PUFF:
        puff(strand);
        break;
    case PINCH:
        pinch(strand);
        break;
    case PART:
        part(strand);
        break;
    default:
        drag(strand);
    }
}

bool reshape_strand(const brushed *strand) {
    const stroke *whole = strand->touch->of;
    memcpy(strand->before, strand->P, strand->count * sizeof(vec3));
    move_points(strand, measure_chain(strand->P, strand->count, strand->lengths));
    size_t first = 1;
    while (first < strand->count && vec3_equal(strand->P[first], strand->before[first])) {
        first++;
    }
    if (!whole->keeps_length || whole->brush == LENGTHEN || whole->brush == CUT) {
        measure_chain(strand->P, strand->count, strand->lengths);
    }
    settle_chain(strand->P, strand->count, strand->lengths, first, strand->keep);
    return first < strand->count;
}
