#include "hand.h"

#include "strands/strands.h"
#include "values/attributes.h"

#include <string.h>

/* As in pin_channel: a stiff spring, which still gives way where the body is in between. */
#define GRIP 0.95f
/* The hand closes on the lock: this much of its breadth is left. */
#define CLOSED 0.5f

typedef struct grip {
    int32_t strand, point;
    vec3 offset; /* from the hand */
} grip;

static bool take_hold(const simulation *sim, const vec3 *P, const mane_hand *hand,
                      mane_value *state) {
    const curves_view *hair = &sim->hair;
    vec3 from = vec3_from_doubles(hand->from);
    grip *grips = mane_scratch(sim->call, hair->curve_count, sizeof *grips);
    size_t count = 0;
    for (size_t s = 0; grips && s < hair->curve_count; s++) {
        float least = (float)hand->radius;
        grips[count] = (grip){(int32_t)s, .point = -1};
        int32_t held = (int32_t)sim->settings.material.root_count;
        for (int32_t i = hair->offsets[s] + held; i < hair->offsets[s + 1]; i++) {
            if (vec3_distance(P[i], from) <= least) {
                least = vec3_distance(P[i], from);
                grips[count] = (grip){(int32_t)s, i, vec3_scale(vec3_sub(P[i], from), CLOSED)};
            }
        }
        count += grips[count].point >= 0;
    }
    return grips && keep_table(sim->call, state, "grips", grips, count, sizeof *grips);
}

/* A strand that is held at its root is pulled straight, and no further. */
static vec3 within_reach(const simulation *sim, grip held, vec3 goal) {
    const vec3 *root = strand_points(&sim->hair, (size_t)held.strand);
    float reach = 0;
    for (const vec3 *point = root; point < sim->hair.P + held.point; point++) {
        reach += 0.95f * vec3_distance(point[0], point[1]);
    }
    float distance = vec3_distance(*root, goal);
    return distance > reach && sim->settings.material.root_count > 0
               ? vec3_lerp(*root, goal, reach / distance)
               : goal;
}

static vec3 *copy_points(const simulation *sim, const vec3 *P) {
    vec3 *copy = mane_scratch(sim->call, sim->hair.point_count, sizeof *copy);
    return copy ? memcpy(copy, P, sim->hair.point_count * sizeof *copy) : NULL;
}

static bool pull(simulation *sim, const vec3 *P, const mane_hand *hand, const mane_array *grips) {
    const curves_view *hair = &sim->hair;
    script_controls *script = &sim->script;
    const vec3 *input_before = sim->teleported ? hair->P : sim->hair_before.P;
    vec3 *from = copy_points(sim, script->goals ? script->goals_before : input_before);
    vec3 *to = copy_points(sim, script->goals ? script->goals : hair->P);
    float *pins = mane_scratch(sim->call, hair->point_count, sizeof *pins);
    if (!from || !to || !pins) {
        return false;
    }
    for (size_t s = 0; s < hair->curve_count; s++) {
        for (size_t i = (size_t)hair->offsets[s]; i < (size_t)hair->offsets[s + 1]; i++) {
            pins[i] = channel_at(sim->settings.material.pin, s, i, 0);
        }
    }
    for (const grip *each = grips->data; each < (const grip *)grips->data + grips->count; each++) {
        if (pins[each->point] < 1) {
            pins[each->point] = max_float(pins[each->point], GRIP);
            from[each->point] = P[each->point];
            to[each->point] =
                within_reach(sim, *each, vec3_add(vec3_from_doubles(hand->to), each->offset));
        }
    }
    script->goals_before = from;
    script->goals = to;
    sim->settings.material.pin = (channel){.per_point = pins};
    return true;
}

bool follow_hand(simulation *sim, const mane_value *before, mane_value *state) {
    mane_call *call = sim->call;
    const mane_edit_service *host = mane_service(call, MANE_EDIT_SERVICE, MANE_EDIT_REVISION);
    const mane_hand *hand = host->hand(call);
    if (!hand || !before) {
        return true;
    }
    const vec3 *P = array_data(call, before, MANE_POINT, "P");
    const vec3 *taken_at = array_data(call, before, MANE_WHOLE, "hold");
    vec3 from = vec3_from_doubles(hand->from);
    bool holds_on = taken_at && vec3_equal(*taken_at, from);
    return keep_table(call, state, "hold", &from, 1, sizeof from) &&
           (holds_on ? mane_share(call, state, MANE_WHOLE, "grips",
                                  mane_get(call, before, MANE_WHOLE, "grips"))
                     : take_hold(sim, P, hand, state)) &&
           pull(sim, P, hand, mane_get(call, state, MANE_WHOLE, "grips"));
}
