/* Finds the least offsets u that the contacts allow, by projected Gauss-Seidel on the integral of
 *
 *     stiffness * (|u|² + 2 * SNAP * |u|) + smoothing² * |gradient of u|².
 *
 * The term in |u| makes a dent end at exactly zero, so only points near a contact are visited. */
#include "flesh.h"

/* In thicknesses. */
#define SNAP 0.2f
#define SETTLED 0.002f
#define MOST_SWEEPS 100
#define OVER_RELAXATION 1.4f
#define FRICTION 0.1f
#define SLIDING_DRAG 0.5f
#define LEAST_MAP 1e-3f

typedef struct spring {
    quad force;
    quad anchor; /* the offset at which the contacts were found */
    float give;  /* 1 over all the stiffness on the point; 0 if it is fixed */
    float snap;  /* the force that the animation bears without giving way */
    float map;
} spring;

typedef struct springs {
    spring *all;
    int32_t *active;
    size_t active_count;
} springs;

bool make_springs(flesh *body) {
    springs *made = body->springs = mane_scratch(body->call, 1, sizeof *made);
    if (!made) {
        return false;
    }
    size_t count = body->skin.point_count;
    *made = (springs){mane_scratch(body->call, count, sizeof(spring)),
                      mane_scratch(body->call, count, sizeof(int32_t)), 0};
    for (size_t i = 0; made->all && i < count; i++) {
        const float *map = i < body->skin.body_points ? body->set.stiffness_map : NULL;
        made->all[i] = (spring){.map = map ? max_float(map[i], LEAST_MAP) : 1};
    }
    return !mane_stopped(body->call);
}

static float link_stiffness(const flesh *body, const skin_link *link) {
    return body->set.smoothing * body->set.smoothing * link->weight;
}

static void activate(const flesh *body, int32_t i) {
    if (body->flags[i] & (ACTIVE | FIXED)) {
        return;
    }
    const skin_point *point = &body->skin.points[i];
    spring *own = &body->springs->all[i];
    float held = max_float(point->area, 1e-6f * body->set.cm * body->set.cm) * body->set.stiffness *
                 own->map;
    float total = held;
    for (int32_t link = point->first_link; link < point[1].first_link; link++) {
        total += link_stiffness(body, &body->skin.links[link]);
    }
    float pin = body->set.pins ? clamp_float(body->set.pins[i], 0, 1) : 0;
    *own = (spring){.anchor = body->offset[i],
                    .give = (1 - pin) / total,
                    .snap = held * SNAP * body->set.thickness,
                    .map = own->map};
    body->flags[i] |= ACTIVE;
    body->springs->active[body->springs->active_count++] = i;
}

static void activate_neighbours(const flesh *body, int32_t i) {
    const skin_point *point = &body->skin.points[i];
    for (int32_t link = point->first_link; link < point[1].first_link; link++) {
        activate(body, body->skin.links[link].other);
    }
}

/* A contact's plane holds only near where it was found. Without drag, a point that is pressed hard
 * would slide far beyond, and back in the next solve; without friction, a dent would creep. Both
 * hold the offset, not the other surface, so nothing is dragged along. */
static quad slide_less(const flesh *body, const spring *own, quad offset) {
    float squared = quad_dot3(own->force, own->force);
    float pressed = sqrtf(squared) * own->give;
    quad slide = offset - own->anchor;
    slide -= own->force * (quad_dot3(slide, own->force) / squared);
    float kept = max_float(1 - FRICTION * pressed / sqrtf(quad_dot3(slide, slide)), 0);
    return offset - slide * (1 - kept / (1 + SLIDING_DRAG * pressed / body->set.thickness));
}

/* Returns the square of its move. */
static float relax_point(const flesh *body, int32_t i) {
    const skin_point *point = &body->skin.points[i];
    const spring *own = &body->springs->all[i];
    quad pull = own->force;
    for (int32_t k = point->first_link; k < point[1].first_link; k++) {
        const skin_link *link = &body->skin.links[k];
        pull += body->offset[link->other] * link_stiffness(body, link);
    }
    float size = sqrtf(quad_dot3(pull, pull));
    quad before = body->offset[i];
    quad after = {0};
    if (size > own->snap) {
        after = pull * (own->give * (1 - own->snap / size));
        after = is_zero(own->force) ? quad_lerp(before, after, OVER_RELAXATION)
                                    : slide_less(body, own, after);
        if (is_zero(before)) {
            activate_neighbours(body, i);
        }
    }
    body->offset[i] = after;
    return quad_dot3(after - before, after - before);
}

/* Leaves in `depth` what would be lacking without offsets. */
static void prepare_contact(const flesh *body, contact *one) {
    float give = 0;
    float most = 0;
    quad sum = {0};
    quad origin = animated(body, (size_t)one->at[0]);
    for (size_t k = 0; k < 4; k++) {
        activate(body, one->at[k]);
        float own = body->springs->all[one->at[k]].give;
        give += one->weights[k] * one->weights[k] * own;
        most = max_float(most, own);
        sum += (animated(body, (size_t)one->at[k]) - origin) * one->weights[k];
    }
    one->depth = one->gap - quad_dot3(sum, one->normal);
    one->force = 0;
    /* Next to a fixed point, a free one would be levered far. */
    one->mass = give > most / 50 ? 1 / give : 0;
}

static void press(const flesh *body, contact *one) {
    quad sum = {0};
    for (size_t k = 0; k < 4; k++) {
        sum += body->offset[one->at[k]] * one->weights[k];
    }
    float change = max_float((one->depth - quad_dot3(sum, one->normal)) * one->mass, -one->force);
    if (change == 0) {
        return;
    }
    one->force += change;
    for (size_t k = 0; k < 4; k++) {
        spring *own = &body->springs->all[one->at[k]];
        quad force = one->normal * (change * one->weights[k]);
        if (is_zero(body->offset[one->at[k]]) && own->give > 0) {
            activate_neighbours(body, one->at[k]);
        }
        own->force += force;
        body->offset[one->at[k]] += force * own->give;
    }
}

static void press_all(const flesh *body) {
    for (size_t i = 0; i < body->contacts.count; i++) {
        press(body, &body->contacts.all[i]);
    }
}

float relax_offsets(flesh *body) {
    springs *all = body->springs;
    for (size_t i = 0; i < body->skin.body_points; i++) {
        if (!is_zero(body->offset[i]) && body->skin.points[i].welded == (int32_t)i) {
            activate(body, (int32_t)i);
            activate_neighbours(body, (int32_t)i);
        }
    }
    for (size_t i = 0; i < body->contacts.count; i++) {
        prepare_contact(body, &body->contacts.all[i]);
    }
    float settled = SETTLED * body->set.thickness;
    float squared = INFINITY;
    for (int sweep = 0; sweep < MOST_SWEEPS && squared > settled * settled; sweep++) {
        squared = 0;
        for (size_t k = 0; k < all->active_count; k++) {
            squared = max_float(squared, relax_point(body, all->active[k]));
        }
        press_all(body);
    }
    press_all(body);
    squared = 0;
    for (; all->active_count > 0; all->active_count--) {
        int32_t i = all->active[all->active_count - 1];
        quad end = animated(body, (size_t)i) + body->offset[i];
        squared = max_float(squared, quad_dot3(end - body->end[i], end - body->end[i]));
        body->end[i] = end;
        body->flags[i] &= (uint8_t)~ACTIVE;
        all->all[i].give = 0;
    }
    return sqrtf(squared);
}
