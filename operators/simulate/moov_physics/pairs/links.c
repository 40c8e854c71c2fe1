#include "links.h"

#include <string.h>

/* The squared angular frequency of stiffness 1: a point's weight stretches it a tenth of a
 * millimetre. */
#define LINK_SPRING 1e5f
/* A shorter tie, in cm, measures its strain against this. */
#define LEAST_TIE 0.01f
#define FETCHED_AHEAD 16

static void describe_strand(links *all, const strand_block *block, size_t lane) {
    const settings *set = &all->sim->settings;
    size_t curve = (size_t)block->strand[lane];
    size_t first = (size_t)all->sim->hair.offsets[curve];
    const vec3 *P = all->sim->hair.P + first;
    size_t count = (size_t)block->point_count;
    float length = 0;
    for (size_t i = 0; i < count; i++) {
        length += i > 0 ? vec3_distance(P[i - 1], P[i]) : 0;
        all->u[slot_of(block, lane, i)] = length;
    }
    for (size_t i = 0; i < count; i++) {
        int32_t slot = slot_of(block, lane, i);
        float u = all->u[slot] = length > 0 ? all->u[slot] / length : 0;
        float wetness =
            set->cohesion.needs_wetness
                ? clamp_float(mapped_at(&set->material.wetness, curve, first + i, u), 0, 1)
                : 1;
        all->stickiness[slot] = wetness * mapped_at(&set->cohesion.stiffness, curve, first + i, u);
    }
}

static float stiffness_of(const links *all, const link *one) {
    const holder_settings *holder = &all->sim->settings.holder;
    if (one->script_stiffness > 0) {
        return one->script_stiffness;
    }
    if (one->is_tie) {
        return holder->on ? holder->stiffness : 0;
    }
    return min_float(all->stickiness[one->slots.a], all->stickiness[one->slots.b]);
}

bool add_link(links *all, link added) {
    if (all->count == all->capacity) {
        all->capacity = 2 * all->capacity + 256;
        all->all = mane_scratch_resize(all->sim->call, all->all, all->capacity, sizeof added);
        if (!all->all) {
            return false;
        }
    }
    all->all[all->count++] = added;
    return true;
}

int32_t group_in_slot(const simulation *sim, channel groups, int32_t slot) {
    if (!channel_is_set(groups)) {
        return 0;
    }
    /* Adding zero gives both zeros the same bits. */
    float group = channel_at(groups, strand_of(&sim->layout, slot),
                             point_of(&sim->layout, sim->hair.offsets, slot), 0) +
                  0.0f;
    int32_t bits = 0;
    memcpy(&bits, &group, sizeof bits);
    return bits;
}

bool load_links(const simulation *sim, const mane_value *before, links *out) {
    mane_call *call = sim->call;
    size_t slots = slot_count(&sim->layout);
    const mane_array *kept = before ? mane_get(call, before, MANE_WHOLE, "links") : NULL;
    *out = (links){.sim = sim,
                   .tied = kept && sim->settings.holder.on &&
                           mane_get(call, before, MANE_WHOLE, "tied"),
                   .unbonded = mane_scratch(call, slots, sizeof(int32_t)),
                   .u = mane_scratch(call, slots, sizeof(float)),
                   .stickiness = mane_scratch(call, slots, sizeof(float))};
    if (!out->unbonded || !out->u || !out->stickiness) {
        return false;
    }
    memset(out->stickiness, 0, slots * sizeof(float));
    for (size_t i = 0; i < sim->layout.block_count; i++) {
        for (size_t lane = 0; lane < (size_t)sim->layout.blocks[i].strand_count; lane++) {
            describe_strand(out, &sim->layout.blocks[i], lane);
        }
    }
    if (!kept) {
        memset(out->unbonded, 0, slots * sizeof(int32_t));
        return true;
    }
    memcpy(out->unbonded, array_data(call, before, MANE_WHOLE, "unbonded"),
           slots * sizeof(int32_t));
    /* A bond that has dried lets go. That is no break, so it may form again. */
    for (const link *one = kept->data; one < (const link *)kept->data + kept->count; one++) {
        bool lasts = one->is_tie ? out->tied : stiffness_of(out, one) > 0;
        if (lasts && one->script_stiffness == 0 && !add_link(out, *one)) {
            return false;
        }
    }
    return true;
}

bool store_links(const links *all, mane_value *state) {
    const simulation *sim = all->sim;
    mane_call *call = sim->call;
    size_t slots = slot_count(&sim->layout);
    link *kept = mane_add(call, state, MANE_WHOLE, "links", MANE_I32, sizeof *kept / 4, all->count);
    int32_t *unbonded = add_ints(call, state, MANE_WHOLE, "unbonded", slots);
    shown_pair *shown = add_shown_pairs(call, state, "bonds", all->count);
    if (!kept || !unbonded || !shown ||
        (all->tied && !add_ints(call, state, MANE_WHOLE, "tied", 0))) {
        return false;
    }
    memcpy(unbonded, all->unbonded, slots * sizeof *unbonded);
    for (size_t i = 0; i < all->count; i++) {
        kept[i] = all->all[i];
        shown[i] = (shown_pair){{kept[i].slots.a, kept[i].slots.b}, {0, 0}, kept[i].load};
    }
    return true;
}

/* The mean of the ends that can move, or 0. */
static float point_mass(const simulation *sim, slot_pair slots) {
    float a = sim->shared.points[slots.a].move[3];
    float b = sim->shared.points[slots.b].move[3];
    return a > 0 && b > 0 ? (1 / a + 1 / b) / 2 : a + b > 0 ? 1 / (a + b) : 0;
}

bool prepare_springs(links *all, const schedule *plan) {
    const solver_settings *solver = &all->sim->settings.solver;
    float h = solver->material_step;
    all->springs =
        mane_scratch_resize(all->sim->call, all->springs, all->count + 1, sizeof *all->springs);
    if (!all->springs) {
        return false;
    }
    size_t next[MAX_NODES + 1] = {0};
    for (size_t i = 0; i < all->count; i++) {
        next[node_of(plan, all->all[i].slots) + 1]++;
    }
    for (size_t node = 1; node <= MAX_NODES; node++) {
        next[node] += next[node - 1];
    }
    memcpy(all->first_spring, next, sizeof next);
    for (size_t i = 0; i < all->count; i++) {
        const link *one = &all->all[i];
        float stiffness = stiffness_of(all, one) * LINK_SPRING * point_mass(all->sim, one->slots);
        all->springs[next[node_of(plan, one->slots)]++] =
            (link_spring){.slots = one->slots,
                          .length = one->length,
                          .compliance = 1 / max_float(stiffness * h * h, 1e-20f),
                          .link = i};
    }
    return true;
}

void solve_springs(links *all, size_t node, bool first_pass) {
    shared_point *points = all->sim->shared.points;
    link_spring *end = all->springs + all->first_spring[node + 1];
    for (link_spring *spring = all->springs + all->first_spring[node]; spring < end; spring++) {
        const link_spring *later = end - spring > FETCHED_AHEAD ? spring + FETCHED_AHEAD : spring;
        __builtin_prefetch(&points[later->slots.a], 1);
        __builtin_prefetch(&points[later->slots.b], 1);
        quad a = points[spring->slots.a].move;
        quad b = points[spring->slots.b].move;
        quad apart = quad_without_weight(
            (points[spring->slots.a].start - points[spring->slots.b].start) + (a - b));
        float distance = sqrtf(quad_dot(apart, apart)) + 1e-20f;
        float earlier = first_pass ? 0 : spring->impulse;
        float impulse = (distance - spring->length - spring->compliance * earlier) /
                        (a[3] + b[3] + spring->compliance);
        quad pull = apart * (impulse / distance);
        spring->impulse = earlier + impulse;
        spring->total += impulse;
        points[spring->slots.a].move = a - pull * a[3];
        points[spring->slots.b].move = b + pull * b[3];
    }
}

static bool gives_way(const links *all, link *one) {
    const settings *set = &all->sim->settings;
    const break_rule *rule = one->is_tie ? &set->holder.breaking : &set->cohesion.breaking;
    quad apart =
        all->sim->shared.points[one->slots.a].start - all->sim->shared.points[one->slots.b].start;
    float distance = sqrtf(quad_dot(apart, apart));
    float strain = (distance - one->length) / max_float(one->length, LEAST_TIE);
    bool overloaded =
        (rule->load > 0 && one->load > rule->load) || (rule->strain > 0 && strain > rule->strain);
    one->overloaded = overloaded ? one->overloaded + 1 : 0;
    return (overloaded && one->overloaded >= rule->delay) ||
           (rule->distance > 0 && distance > rule->distance);
}

void break_links(links *all) {
    const simulation *sim = all->sim;
    const solver_settings *solver = &sim->settings.solver;
    for (size_t i = 0; i < all->count; i++) {
        const link_spring *spring = &all->springs[i];
        float weight = point_mass(sim, spring->slots) * STANDARD_GRAVITY;
        float pull = spring->total / (solver->step * solver->step * (float)solver->substeps);
        all->all[spring->link].load = weight > 0 ? clamp_float(pull / weight, 0, 1e30f) : 0;
    }
    for (size_t slot = 0; slot < slot_count(&sim->layout); slot++) {
        all->unbonded[slot] += all->unbonded[slot] > 0;
    }
    size_t kept = 0;
    for (size_t i = 0; i < all->count; i++) {
        link *one = &all->all[i];
        if (one->script_stiffness > 0 || !gives_way(all, one)) {
            all->all[kept++] = *one;
        } else if (!one->is_tie) {
            all->unbonded[one->slots.a] = 1;
            all->unbonded[one->slots.b] = 1;
        }
    }
    all->count = kept;
}
