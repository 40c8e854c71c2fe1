#include "contact_kernels.h"

/* In cm/s: how fast overlapping strands part. */
#define PARTING_SPEED 20.0f
/* Segments whose directions have a squared sine below this lie side by side. */
#define SIDE_BY_SIDE 0.05f
/* Where locks crash together, every segment may meet every other. So that this does not cost the
 * square of their number, a leaf looks at so many pairs and keeps the nearest few. */
#define MAX_LEAF_PAIRS 768
#define KEPT_LEAF_PAIRS 128
#define DISTANCE_BINS 64
#define BINS_IN_REACH 12

typedef struct moving_box {
    float low[2][3], high[2][3];
} moving_box;

/* One of a pair of segments, in each lane. */
typedef struct segments {
    int32_t slots[LANES];
    vquat first, second; /* the ends' places, weighted by ROOT_END or TIP_END */
    vvec3 run;
    vfloat along; /* where it is nearest to the other */
} segments;

typedef struct segment_pairs {
    segments a, b;
    vvec3 apart; /* from b to a, where they are nearest */
    vfloat squared_sine;
} segment_pairs;

LANE_INLINE void store_bounds(box_node *node, size_t time, size_t at, vvec3 a, vvec3 b, float pad) {
    vvec3 low = vvec3_sub(vvec3_min(a, b), vvec3_all((vec3){pad, pad, pad}));
    vvec3 high = vvec3_add(vvec3_max(a, b), vvec3_all((vec3){pad, pad, pad}));
    vfloat_store(&node->low[time][0][at], low.x);
    vfloat_store(&node->low[time][1][at], low.y);
    vfloat_store(&node->low[time][2][at], low.z);
    vfloat_store(&node->high[time][0][at], high.x);
    vfloat_store(&node->high[time][1][at], high.y);
    vfloat_store(&node->high[time][2][at], high.z);
}

LANE_INLINE vvec3 at_horizon(const contact_search *search, const int32_t *slots, int32_t end,
                             vvec3 place) {
    vquat move = pick_quads(search->sim->shared.move + (size_t)end * BLOCK_WIDTH, slots);
    return vvec3_add_scaled(place, vquat_vector(move), vfloat_all(search->horizon));
}

static void fit_leaf(const contact_search *search, size_t leaf) {
    const quad *start = search->sim->shared.start;
    box_node *node = &search->tree.levels[0][leaf];
    for (size_t at = 0; at < FAN; at += LANES) {
        const int32_t *slots = &search->tree.segments[leaf * FAN + at];
        vvec3 a = vquat_vector(pick_quads(start, slots));
        vvec3 b = vquat_vector(pick_quads(start + BLOCK_WIDTH, slots));
        store_bounds(node, 0, at, a, b, search->reach / 2);
        store_bounds(node, 1, at, at_horizon(search, slots, 0, a), at_horizon(search, slots, 1, b),
                     search->reach / 2);
    }
}

LANE_INLINE moving_box box_in(const box_node *node, size_t at) {
    moving_box box;
#pragma GCC unroll 6
    for (size_t k = 0; k < 6; k++) {
        box.low[k / 3][k % 3] = node->low[k / 3][k % 3][at];
        box.high[k / 3][k % 3] = node->high[k / 3][k % 3][at];
    }
    return box;
}

/* A bit for each of the node's boxes that may meet this one. */
LANE_INLINE uint32_t boxes_meeting(const box_node *node, const moving_box *box) {
    uint32_t bits = 0;
#pragma GCC unroll 4
    for (size_t at = 0; at < FAN; at += LANES) {
        vint meet = vint_all(-1);
#pragma GCC unroll 3
        for (size_t axis = 0; axis < 3; axis++) {
            meet &= (vfloat_load(&node->low[0][axis][at]) <= box->high[0][axis]) |
                    (vfloat_load(&node->low[1][axis][at]) <= box->high[1][axis]);
            meet &= (vfloat_load(&node->high[0][axis][at]) >= box->low[0][axis]) |
                    (vfloat_load(&node->high[1][axis][at]) >= box->low[1][axis]);
        }
        bits |= vint_bits(meet) << at;
    }
    return bits;
}

LANE_INLINE void gather_segments(const quad *start, segments *side) {
    side->first = pick_quads(start, side->slots);
    side->second = pick_quads(start + BLOCK_WIDTH, side->slots);
    side->run = vvec3_sub(vquat_vector(side->second), vquat_vector(side->first));
}

/* Finds the nearest points of up to LANES pairs; further lanes repeat the last. */
LANE_INLINE void measure(const quad *start, const slot_pair *pairs, size_t count,
                         segment_pairs *out) {
    segments *a = &out->a;
    segments *b = &out->b;
#pragma GCC unroll 16
    for (size_t lane = 0; lane < LANES; lane++) {
        slot_pair pair = pairs[lane < count ? lane : count - 1];
        a->slots[lane] = pair.a;
        b->slots[lane] = pair.b;
    }
    gather_segments(start, a);
    gather_segments(start, b);
    vvec3 offset = vvec3_sub(vquat_vector(a->first), vquat_vector(b->first));
    vfloat aa = vvec3_dot(a->run, a->run);
    vfloat bb = vvec3_dot(b->run, b->run);
    vfloat ab = vvec3_dot(a->run, b->run);
    vfloat a_offset = vvec3_dot(a->run, offset);
    vfloat b_offset = vvec3_dot(b->run, offset);
    vfloat determinant = vfloat_max(aa * bb - ab * ab, (vfloat){0});
    a->along = vfloat_clamp((ab * b_offset - bb * a_offset) / determinant, 0, 1);
    b->along = vfloat_clamp((ab * a->along + b_offset) / bb, 0, 1);
    a->along = vfloat_clamp((ab * b->along - a_offset) / aa, 0, 1);
    out->apart = vvec3_sub_scaled(vvec3_add_scaled(offset, a->run, a->along), b->run, b->along);
    out->squared_sine = determinant / (aa * bb);
}

LANE_INLINE uint32_t first_lanes(size_t count) {
    return (1u << (count < LANES ? count : LANES)) - 1;
}

LANE_INLINE vfloat lowest_at_horizon(const contact_search *search, const segments *side, vvec3 up) {
    return vfloat_min(
        vvec3_dot(up, at_horizon(search, side->slots, 0, vquat_vector(side->first))),
        vvec3_dot(up, at_horizon(search, side->slots, 1, vquat_vector(side->second))));
}

/* Within one strand, segments always touch those that are a few radii along from them. */
static bool are_neighbours(const simulation *sim, slot_pair pair, float length) {
    if (pair.a % BLOCK_WIDTH != pair.b % BLOCK_WIDTH ||
        block_of(&sim->layout, pair.a) != block_of(&sim->layout, pair.b)) {
        return false;
    }
    int32_t between = (pair.a > pair.b ? pair.a - pair.b : pair.b - pair.a) / BLOCK_WIDTH - 1;
    return !((float)between * length > 4 * sim->settings.hair_contact.radius);
}

static size_t keep_nearest(slot_pair *pairs, const uint8_t *bins, size_t count) {
    size_t in_bin[DISTANCE_BINS] = {0};
    for (size_t i = 0; i < count; i++) {
        in_bin[bins[i]]++;
    }
    size_t room = KEPT_LEAF_PAIRS;
    for (size_t bin = 0; bin < DISTANCE_BINS; bin++) {
        in_bin[bin] = in_bin[bin] < room ? in_bin[bin] : room;
        room -= in_bin[bin];
    }
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (in_bin[bins[i]] > 0) {
            in_bin[bins[i]]--;
            pairs[kept++] = pairs[i];
        }
    }
    return kept;
}

/* Drops the pairs from `first` on that a plane still parts at the horizon. */
static void keep_near_pairs(const contact_search *search, pair_list *list, size_t first) {
    uint8_t bins[MAX_LEAF_PAIRS + FAN * FAN] = {0};
    size_t kept = first;
    for (size_t at = first; at < list->count; at += LANES) {
        segment_pairs near;
        measure(search->sim->shared.start, list->pairs + at, list->count - at, &near);
        vfloat distance = vvec3_length(near.apart);
        vvec3 normal = vvec3_scale(near.apart, 1 / distance);
        vfloat later = lowest_at_horizon(search, &near.a, normal) +
                       lowest_at_horizon(search, &near.b, vvec3_scale(normal, vfloat_all(-1)));
        vfloat length = vvec3_length(near.a.run);
        vint bin = vint_from_floats(
            vfloat_clamp(distance * (BINS_IN_REACH / search->reach), 0, DISTANCE_BINS - 1));
        uint32_t lanes = vint_bits((distance < search->reach) | (later < search->reach));
        for (lanes &= first_lanes(list->count - at); lanes; lanes &= lanes - 1) {
            int lane = __builtin_ctz(lanes);
            slot_pair pair = {near.a.slots[lane], near.b.slots[lane]};
            list->pairs[kept] = pair;
            bins[kept - first] = (uint8_t)bin[lane];
            kept += !are_neighbours(search->sim, pair, length[lane]);
        }
    }
    list->count = kept - first > KEPT_LEAF_PAIRS
                      ? first + keep_nearest(list->pairs + first, bins, kept - first)
                      : kept;
}

static bool pair_leaves(const contact_search *search, size_t leaf, size_t other, pair_list *found) {
    const segment_tree *tree = &search->tree;
    if (found->count + (size_t)FAN * FAN > found->capacity) {
        found->capacity = 2 * found->capacity + (size_t)16 * FAN * FAN;
        found->pairs = mane_scratch_resize(search->sim->call, found->pairs, found->capacity,
                                           sizeof(slot_pair));
        if (!found->pairs) {
            return false;
        }
    }
    size_t present = tree->segment_count - other * FAN;
    uint32_t real = (1u << (present < FAN ? present : FAN)) - 1;
    moving_box whole = box_in(&tree->levels[1][other / FAN], other % FAN);
    slot_pair *next = found->pairs + found->count;
    for (uint32_t ours = boxes_meeting(&tree->levels[0][leaf], &whole); ours; ours &= ours - 1) {
        size_t at = (size_t)__builtin_ctz(ours);
        moving_box box = box_in(&tree->levels[0][leaf], at);
        uint32_t theirs = boxes_meeting(&tree->levels[0][other], &box) & real;
        for (theirs &= other == leaf ? ~1u << at : ~0u; theirs; theirs &= theirs - 1) {
            *next++ = (slot_pair){tree->segments[leaf * FAN + at],
                                  tree->segments[other * FAN + (size_t)__builtin_ctz(theirs)]};
        }
    }
    found->count = (size_t)(next - found->pairs);
    return true;
}

static bool descend(const contact_search *search, size_t leaf, const moving_box *box, size_t level,
                    size_t node, size_t limit, pair_list *found) {
    size_t own = leaf >> 4 * (level - 1);
    uint32_t children = boxes_meeting(&search->tree.levels[level][node], box);
    for (; children && found->count < limit; children &= children - 1) {
        size_t child = node * FAN + (size_t)__builtin_ctz(children);
        if (child >= own && child < search->tree.node_counts[level - 1] &&
            !(level == 1 ? pair_leaves(search, leaf, child, found)
                         : descend(search, leaf, box, level - 1, child, limit, found))) {
            return false;
        }
    }
    return true;
}

static bool find_pairs(const contact_search *search, size_t leaf, pair_list *found) {
    size_t first = found->count;
    moving_box box = box_in(&search->tree.levels[1][leaf / FAN], leaf % FAN);
    if (!descend(search, leaf, &box, search->tree.level_count - 1, 0, first + MAX_LEAF_PAIRS,
                 found)) {
        return false;
    }
    keep_near_pairs(search, found, first);
    return true;
}

/* Whether the strand comes nearer still beyond the end where this segment is nearest. Such a
 * contact belongs to the next segment; here its tilted normal would trip a sliding strand. */
LANE_INLINE vint continues_nearer(const quad *start, const segments *side, vvec3 away,
                                  vfloat allowance) {
    vint backwards = (side->along == 0) & (side->first.w != ROOT_END);
    vint onwards = (side->along == 1) & (side->second.w != TIP_END);
    vint slots;
    memcpy(&slots, side->slots, sizeof slots);
    slots += (backwards & -BLOCK_WIDTH) + (onwards & 2 * BLOCK_WIDTH);
    int32_t beyond[LANES];
    memcpy(beyond, &slots, sizeof slots);
    vvec3 run =
        vvec3_sub(vquat_vector(pick_quads(start, beyond)),
                  vvec3_select(onwards, vquat_vector(side->second), vquat_vector(side->first)));
    vfloat slope = vvec3_dot(run, away);
    return (backwards | onwards) & (slope < 0) & (slope * slope > allowance * vvec3_dot(run, run));
}

/* The move of the nearest point, weighted by how far a unit impulse moves it. */
LANE_INLINE vquat move_of(const quad *move, const segments *side, vfloat *lightest) {
    vquat first = pick_quads(move, side->slots);
    vquat second = pick_quads(move + BLOCK_WIDTH, side->slots);
    vvec3 blend = vvec3_lerp(vquat_vector(first), vquat_vector(second), side->along);
    vfloat rest = 1 - side->along;
    *lightest = vfloat_max(*lightest, vfloat_max(first.w, second.w));
    return (vquat){blend.x, blend.y, blend.z,
                   rest * rest * first.w + side->along * side->along * second.w};
}

LANE_INLINE vvec3 contact_normal(const segment_pairs *near, vfloat distance) {
    vvec3 normal = vvec3_scale(near->apart, 1 / distance);
    vint coincide = distance < 1e-5f;
    if (vint_any(coincide)) {
        vvec3 askew = vvec3_add(near->b.run, vvec3_all((vec3){0.003f, 0.005f, 0.007f}));
        vvec3 across =
            vvec3_normalize_or(vvec3_cross(near->a.run, askew), vvec3_all((vec3){1, 0, 0}));
        normal = vvec3_select(coincide, across, normal);
    }
    return normal;
}

static size_t make_contacts(const simulation *sim, const slot_pair *pairs, size_t count,
                            hair_contact *contacts) {
    float radius = sim->settings.hair_contact.radius;
    vfloat least_gap = vfloat_all(-PARTING_SPEED * sim->settings.solver.h);
    hair_contact *next = contacts;
    for (size_t at = 0; at < count; at += LANES) {
        segment_pairs near;
        measure(sim->shared.start, pairs + at, count - at, &near);
        vfloat distance = vvec3_length(near.apart);
        vvec3 normal = contact_normal(&near, distance);
        vfloat lightest = {0};
        vquat a = move_of(sim->shared.move, &near.a, &lightest);
        vquat b = move_of(sim->shared.move, &near.b, &lightest);
        vfloat gap = vfloat_max(distance - 2 * radius, least_gap);
        vfloat closing = vvec3_dot(normal, vvec3_sub(vquat_vector(b), vquat_vector(a)));
        /* Strands that are pressed together hard are held, but not prised apart. */
        gap = vfloat_max(gap, vfloat_min(closing - radius, (vfloat){0}));
        /* Those that nearly touch may be pushed together by others. */
        vint touching = (gap - closing < radius / 8) & (a.w + b.w > 0);
        if (!vint_any(touching)) {
            continue;
        }
        vfloat allowance = vfloat_select(near.squared_sine < SIDE_BY_SIDE, vfloat_all(SIDE_BY_SIDE),
                                         vfloat_all(1e-6f));
        touching &= ~continues_nearer(sim->shared.start, &near.a, normal, allowance) &
                    ~continues_nearer(sim->shared.start, &near.b,
                                      vvec3_scale(normal, vfloat_all(-1)), allowance);
        /* Next to a held point, the free one would be levered far. */
        vfloat mass = 1 / vfloat_max(a.w + b.w, lightest / 4);
        quad normals[LANES];
        store_quads(normals, normal, (vfloat){0});
        for (uint32_t lanes = vint_bits(touching) & first_lanes(count - at); lanes;
             lanes &= lanes - 1) {
            int lane = __builtin_ctz(lanes);
            *next++ = (hair_contact){.normal = normals[lane],
                                     .slots = pairs[at + (size_t)lane],
                                     .along = {near.a.along[lane], near.b.along[lane]},
                                     .gap = gap[lane],
                                     .mass = mass[lane]};
        }
    }
    return (size_t)(next - contacts);
}

const contact_kernels KERNEL(contact_kernels) = {fit_leaf, find_pairs, make_contacts};
