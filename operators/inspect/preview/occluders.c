#include "occluders.h"

#include "math/random.h"

#define STAND_IN_WIDTH 0.25f /* of the spacing */
#define FEWEST_KEPT 1000.0f  /* with fewer, single proxies would show as false shadows */

enum { KEEP_STREAM = 0x70726f30, PHASE_STREAM, MOST_PER_SEGMENT = 1024 };

typedef struct walk {
    mane_call *call;
    const look *style;
    box bounds;
    float spacing;
    vec3 direction;
    occluders *found;
} walk;

static bool make_room(const walk *along) {
    occluders *found = along->found;
    if (found->count + MOST_PER_SEGMENT + 2 > found->capacity) {
        found->capacity = 2 * found->capacity + 65536;
        found->items =
            mane_scratch_resize(along->call, found->items, found->capacity, sizeof(occluder));
    }
    return found->items != NULL;
}

/* `phase` is the number of steps to the next speck, and carries over to the next segment. */
static void walk_segment(const walk *along, vec3 from, vec3 to, float width, float *phase) {
    vec3 span = vec3_sub(to, from);
    float squared = vec3_dot(span, span);
    float steps = min_float(sqrtf(squared) / along->spacing, MOST_PER_SEGMENT);
    if (!(steps > 0)) {
        return;
    }
    float towards = vec3_dot(span, along->direction);
    float step = 1 / steps;
    float area = width * sqrtf(max_float(squared - towards * towards, 0.1f * squared)) * step;
    while (*phase < steps) {
        vec3 position = vec3_add_scaled(from, span, *phase * step);
        if (!box_is_empty(box_intersection(along->bounds, (box){position, position}))) {
            along->found->items[along->found->count++] = (occluder){position, area};
        }
        *phase += 1;
    }
    *phase -= steps;
}

static bool walk_strand(const walk *along, const curves_view *curves, size_t curve) {
    size_t first = (size_t)curves->offsets[curve];
    size_t count = curve_point_count(curves, curve);
    if (count < 2) {
        return true;
    }
    float typical = max_float(strand_width(along->style, curves, first),
                              strand_width(along->style, curves, first + count / 2));
    float least = FEWEST_KEPT / (float)curves->curve_count;
    float kept = clamp_float(typical / (STAND_IN_WIDTH * along->spacing), least, 1);
    int32_t id = curve_id(curves, curve);
    if (random_unit(0, id, KEEP_STREAM) >= kept) {
        return true;
    }
    float phase = random_unit(0, id, PHASE_STREAM);
    for (size_t i = first; i + 1 < first + count; i++) {
        if (!make_room(along)) {
            return false;
        }
        float ends =
            strand_width(along->style, curves, i) + strand_width(along->style, curves, i + 1);
        walk_segment(along, curves->P[i], curves->P[i + 1], 0.5f * ends / kept, &phase);
    }
    return true;
}

bool find_occluders(mane_call *call, const stage *set, box bounds, float spacing, vec3 direction,
                    occluders *out) {
    *out = (occluders){0};
    walk along = {call, &set->look, bounds, spacing, direction, out};
    for (size_t i = 0; i < set->strand_layer_count; i++) {
        const strand_layer *layer = &set->strands[i];
        for (size_t curve = 0; layer->kind == LAYER_HAIR && curve < layer->curves.curve_count;
             curve++) {
            if (!walk_strand(&along, &layer->curves, curve)) {
                return false;
            }
        }
    }
    return true;
}
