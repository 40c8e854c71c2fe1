#include "occluders.h"

#include "math/random.h"
#include "simd/lanes_compress.h"
#include "simd/lanes_transpose.h"

#define STAND_IN_WIDTH 0.25f /* of the spacing */
#define FEWEST_KEPT 1000.0f  /* with fewer, single proxies would show as false shadows */

enum { KEEP_STREAM = 0x70726f30, PHASE_STREAM, MOST_PER_SEGMENT = 1024 };

/* Strands are walked in groups of MAX_LANES, so that the specks' order is the same at any width. */
enum { GROUP_VECTORS = MAX_LANES / LANES, CHOICE = 256 };

typedef struct walk {
    mane_call *call;
    const look *style;
    const occluder_search *search;
    const curves_view *curves;
    occluders *found;
} walk;

typedef struct kept_strand {
    int32_t curve;
    float share; /* of the strands like it that are kept */
} kept_strand;

/* A segment of each lane's strand. */
typedef struct strides {
    vvec3 from, to, span;
    vfloat to_width, widening;
    vfloat steps, step, area;
    vfloat phase; /* the number of steps to the next speck; it carries over to the next segment */
} strides;

static bool make_room(const walk *along) {
    occluders *found = along->found;
    if (found->count + (size_t)(MOST_PER_SEGMENT + 2) * MAX_LANES > found->capacity) {
        found->capacity = 2 * found->capacity + 131072;
        found->items =
            mane_scratch_resize(along->call, found->items, found->capacity, sizeof(quad));
    }
    return found->items != NULL;
}

/* Moves on to the points `at`. A lane that stays where it is gets no specks. */
LANE_INLINE void take_stride(const walk *along, const size_t *at, strides *now) {
    size_t floats[LANES];
    float widths[LANES];
    for (size_t lane = 0; lane < LANES; lane++) {
        floats[lane] = 3 * at[lane];
        widths[lane] =
            along->curves->width ? along->curves->width[at[lane]] : along->style->default_width;
    }
    vfloat point[4];
    gather_quads((const float *)along->curves->P, floats, point);
    vfloat width = strand_widths(along->style, vfloat_load(widths));
    now->from = now->to;
    now->to = (vvec3){point[0], point[1], point[2]};
    now->span = vvec3_sub(now->to, now->from);
    now->phase -= now->steps;
    vfloat squared = vvec3_dot(now->span, now->span);
    vfloat towards = vvec3_dot(now->span, vvec3_all(along->search->direction));
    now->steps = vfloat_clamp(vfloat_sqrt(squared) / along->search->spacing, 0, MOST_PER_SEGMENT);
    now->step = 1 / now->steps;
    now->area = (now->to_width + width) * now->widening * now->step *
                vfloat_sqrt(vfloat_max(squared - towards * towards, 0.1f * squared));
    now->to_width = width;
}

/* Returns whether any lane has another speck on its segment. */
LANE_INLINE bool drop_specks(const walk *along, strides *now) {
    const box *bounds = &along->search->bounds;
    vint due = now->phase < now->steps;
    vvec3 p = vvec3_add_scaled(now->from, now->span, now->phase * now->step);
    vint inside = (p.x >= bounds->low.x) & (p.y >= bounds->low.y) & (p.z >= bounds->low.z) &
                  (p.x <= bounds->high.x) & (p.y <= bounds->high.y) & (p.z <= bounds->high.z);
    chosen_lanes chosen = choose_lanes(vint_bits(due & inside));
    append_quads(along->found->items + along->found->count, (vquat){p.x, p.y, p.z, now->area},
                 chosen);
    along->found->count += chosen.count;
    now->phase += vfloat_where(due, vfloat_all(1));
    return vint_any(now->phase < now->steps);
}

/* Spare lanes stay at the first point. */
static bool walk_group(const walk *along, const kept_strand *kept, size_t count) {
    size_t at[MAX_LANES] = {0};
    size_t last[MAX_LANES] = {0};
    float phases[MAX_LANES] = {0};
    float widenings[MAX_LANES] = {0};
    size_t longest = 0;
    for (size_t i = 0; i < count; i++) {
        size_t curve = (size_t)kept[i].curve;
        at[i] = (size_t)along->curves->offsets[curve];
        last[i] = (size_t)along->curves->offsets[curve + 1] - 1;
        longest = last[i] - at[i] > longest ? last[i] - at[i] : longest;
        phases[i] = random_unit(0, curve_id(along->curves, curve), PHASE_STREAM);
        widenings[i] = 0.5f / kept[i].share;
    }
    strides now[GROUP_VECTORS];
    for (size_t v = 0; v < GROUP_VECTORS; v++) {
        now[v] = (strides){.phase = vfloat_load(phases + v * LANES),
                           .widening = vfloat_load(widenings + v * LANES)};
        take_stride(along, at + v * LANES, &now[v]);
        now[v].steps = vfloat_all(0);
    }
    for (size_t segment = 0; segment < longest; segment++) {
        for (size_t i = 0; i < MAX_LANES; i++) {
            at[i] += at[i] < last[i];
        }
        for (size_t v = 0; v < GROUP_VECTORS; v++) {
            take_stride(along, at + v * LANES, &now[v]);
        }
        if (!make_room(along)) {
            return false;
        }
        for (bool more = true; more;) {
            more = false;
            for (size_t v = 0; v < GROUP_VECTORS; v++) {
                more |= drop_specks(along, &now[v]);
            }
        }
    }
    return true;
}

/* Lists those of the strands [begin, end) that cast shadows, and returns their number. */
static size_t choose_strands(const walk *along, size_t begin, size_t end, kept_strand *kept) {
    const curves_view *curves = along->curves;
    float least = min_float(FEWEST_KEPT / (float)curves->curve_count, 1);
    float per_width = along->style->width_scale / (STAND_IN_WIDTH * along->search->spacing);
    size_t count = 0;
    for (size_t curve = begin; curve < end; curve++) {
        size_t first = (size_t)curves->offsets[curve];
        size_t points = curve_point_count(curves, curve);
        if (points < 2) {
            continue;
        }
        float typical = curves->width
                            ? max_float(curves->width[first], curves->width[first + points / 2])
                            : along->style->default_width;
        kept[count] = (kept_strand){(int32_t)curve, clamp_float(typical * per_width, least, 1)};
        count += random_unit(0, curve_id(curves, curve), KEEP_STREAM) < kept[count].share;
    }
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(curves->P + curves->offsets[kept[i].curve]);
        __builtin_prefetch(curves->P + curves->offsets[kept[i].curve + 1] - 1);
    }
    return count;
}

static bool walk_layer(const walk *along) {
    size_t total = along->curves->curve_count;
    kept_strand kept[CHOICE + MAX_LANES] = {0};
    size_t count = 0;
    for (size_t begin = 0; begin < total; begin += CHOICE) {
        size_t end = total - begin < CHOICE ? total : begin + CHOICE;
        count += choose_strands(along, begin, end, kept + count);
        size_t done = 0;
        for (; done + MAX_LANES <= count; done += MAX_LANES) {
            if (!walk_group(along, kept + done, MAX_LANES)) {
                return false;
            }
        }
        count -= done;
        memmove(kept, kept + done, count * sizeof *kept);
    }
    return count == 0 || walk_group(along, kept, count);
}

bool KERNEL(find_occluders)(mane_call *call, const stage *set, const occluder_search *search,
                            occluders *out) {
    *out = (occluders){0};
    for (size_t i = 0; i < set->strand_layer_count; i++) {
        walk along = {call, &set->look, search, &set->strands[i].curves, out};
        if (set->strands[i].kind == LAYER_HAIR && !walk_layer(&along)) {
            return false;
        }
    }
    return true;
}
