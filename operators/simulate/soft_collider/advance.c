/* Chooses the substeps, and accepts none in which faces pass through each other. */
#include "flesh.h"

#include "values/welding.h"

/* Solves that a substep gets before it is halved, and the share of its longest that it may get. */
#define ROUNDS 4
#define SHORTEST_SHARE (1.0f / 16)
/* A substep that fails has cost all its solves, so one that was halved grows back slowly. */
#define REGROWTH 1.15f
/* In release distances: how deep a substep may press before it is halved. */
#define OVERSHOOT 1.25f
/* Further substeps at the end, while one moves a point by this many thicknesses. There are at most
 * so many for each frame of the way, as the walk from the rest pose can end crumpled. */
#define MOST_POLISHES 6
#define POLISHED 0.05f

static void place_points(flesh *body) {
    for (size_t i = 0; i < body->skin.point_count; i++) {
        body->end[i] = animated(body, i) + body->offset[i];
    }
}

static bool any_meets(const flesh *body) {
    for (size_t i = 0; i < body->contacts.count; i++) {
        if (body->contacts.all[i].meets) {
            return true;
        }
    }
    return false;
}

/* Searches again, and keeps the contacts that met: the solve would fall back through them. */
static bool search_again(flesh *body, contact_list *met) {
    for (size_t i = 0; i < body->contacts.count; i++) {
        if (body->contacts.all[i].meets) {
            body->contacts.all[i].meets = false;
            add_contact(body->call, met, &body->contacts.all[i]);
        }
    }
    bool done = find_contacts(body);
    size_t kept = any_meets(body) ? met->count : 0;
    for (size_t i = 0; i < kept; i++) {
        add_contact(body->call, &body->contacts, &met->all[i]);
    }
    return done;
}

/* ---- The last resort ------------------------------------------------------------------------- */

/* Returns whether any sets were joined. */
static bool join_meetings(const flesh *body, int32_t *sets) {
    bool joined = false;
    for (size_t i = 0; i < body->contacts.count; i++) {
        const contact *one = &body->contacts.all[i];
        for (size_t k = 1; one->meets && k < 4; k++) {
            joined |= set_of(sets, one->at[0]) != set_of(sets, one->at[k]);
            join_sets(sets, one->at[0], one->at[k]);
        }
    }
    return joined;
}

/* `sums` has each set's weighted moves, and in its last number the weight. */
static void move_sets(flesh *body, int32_t *sets, quad *sums) {
    const float fixed_weight = 1e6f;
    size_t count = body->skin.point_count;
    memset(sums, 0, count * sizeof *sums);
    for (size_t i = 0; i < count; i++) {
        quad move = body->end[i] - body->start[i] + (quad){0, 0, 0, 1};
        sums[set_of(sets, (int32_t)i)] += move * (body->flags[i] & FIXED ? fixed_weight : 1);
    }
    for (size_t i = 0; i < count; i++) {
        quad sum = sums[set_of(sets, (int32_t)i)];
        if (sum[3] > 1 && !(body->flags[i] & FIXED)) {
            body->offset[i] = body->start[i] + sum / sum[3] - animated(body, i);
            body->offset[i][3] = 0;
        }
    }
    place_points(body);
}

static void report_forced(const flesh *body) {
    for (size_t i = 0; !body->quiet && i < body->contacts.count; i++) {
        if (body->contacts.all[i].meets) {
            quad place = body->end[body->contacts.all[i].at[0]];
            mane_report(body->call, MANE_WARNING,
                        "pins or collision meshes force faces through each other near (%.3g, %.3g, "
                        "%.3g), from frame %g",
                        place[0], place[1], place[2], mane_frame(body->call));
            return;
        }
    }
}

/* Points that still meet are given one common move, in which they cannot. */
static bool move_together(flesh *body) {
    int32_t *sets = make_sets(body->call, body->skin.point_count);
    quad *sums = mane_scratch(body->call, body->skin.point_count, sizeof *sums);
    bool done = sets && sums;
    while (done && join_meetings(body, sets)) {
        move_sets(body, sets, sums);
        done = find_contacts(body);
    }
    if (done && any_meets(body)) {
        body->history.tangled = true;
        report_forced(body);
    }
    mane_scratch_free(body->call, sets);
    mane_scratch_free(body->call, sums);
    return done;
}

/* ---- Substeps -------------------------------------------------------------------------------- */

typedef struct outcome {
    bool clear;
    float change; /* by the last solve */
} outcome;

static bool try_substep(flesh *body, outcome *out) {
    contact_list met = {0};
    *out = (outcome){0};
    for (int round = 0; round < ROUNDS && !out->clear; round++) {
        out->change = relax_offsets(body);
        if (!search_again(body, &met)) {
            return false;
        }
        out->clear = !any_meets(body);
    }
    mane_scratch_free(body->call, met.all);
    return true;
}

static bool accept_substep(flesh *body) {
    memcpy(body->start, body->end, body->skin.point_count * sizeof(quad));
    body->times[0] = body->times[1];
    return release_far_points(body) && (!body->history.tangled || mark_tangles(body));
}

static bool is_untouched(const flesh *body) {
    for (size_t i = 0; i < body->contacts.count; i++) {
        if (body->contacts.all[i].meets || body->contacts.all[i].depth > 0) {
            return false;
        }
    }
    for (size_t i = 0; i < body->skin.point_count; i++) {
        if (!is_zero(body->offset[i]) || body->flags[i] & EASING) {
            return false;
        }
    }
    return true;
}

static bool polish(flesh *body) {
    outcome last = {.change = INFINITY};
    int most = (int)(MOST_POLISHES * max_float(body->frames, 1));
    for (int i = 0; i < most && last.change > POLISHED * body->set.thickness; i++) {
        if (!try_substep(body, &last) || (!last.clear && !move_together(body)) ||
            !accept_substep(body)) {
            return false;
        }
    }
    return true;
}

static bool take_substeps(flesh *body) {
    size_t size = body->skin.point_count * sizeof(quad);
    quad *kept = mane_scratch(body->call, body->skin.point_count, sizeof *kept);
    float longest = 1 / max_float((float)body->set.substeps * body->frames, 1);
    for (float length = longest; kept && body->times[0] < 1;) {
        body->times[1] = body->times[0] + 1.01f * length < 1 ? body->times[0] + length : 1;
        memcpy(kept, body->offset, size);
        ease_released_points(body);
        place_points(body);
        outcome tried;
        if ((length < 1 && !find_contacts(body)) || !try_substep(body, &tried)) {
            return false;
        }
        bool too_deep = deepest_point(body, OVERSHOOT * body->set.release_distance) >= 0;
        if ((!tried.clear || too_deep) && length > SHORTEST_SHARE * longest) {
            memcpy(body->offset, kept, size);
            length /= 2;
            continue;
        }
        if ((!tried.clear && !move_together(body)) || !accept_substep(body)) {
            return false;
        }
        length = min_float(tried.clear ? REGROWTH * length : length, longest);
    }
    return kept != NULL;
}

bool advance_flesh(flesh *body) {
    if (!make_volumes(body) || !make_springs(body)) {
        return false;
    }
    body->times[0] = body->times[1] = 0;
    place_points(body);
    memcpy(body->start, body->end, body->skin.point_count * sizeof(quad));
    if (body->history.tangled && !mark_tangles(body)) {
        return false;
    }
    body->times[1] = 1;
    place_points(body);
    if (!find_contacts(body)) {
        return false;
    }
    return is_untouched(body) || (take_substeps(body) && polish(body));
}
