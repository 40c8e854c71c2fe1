/* Moves a strand in front of its contact planes. A pass from the tip lets a contact pull the points
 * before it along, and a pass from the root restores every length. */
#include "motion/contacts.h"

#define MAX_PASSES 10
#define PASSES_PER_SEARCH 2
#define MAX_PLANES_IN_TURN 4

/* The penetration that is tolerated, in cm. */
#define TOLERANCE 1e-3f

/* A displaced strand returns to its path over about this many cm, whatever its point count. */
#define RETURN_LENGTH 0.5f

/* The least share of a span by which a contact is taken to lie from its pivot. */
#define LEAST_LEVER 0.2f

typedef struct violation {
    vec3 normal;
    float depth;
} violation;

static void consider(const contact_plane *plane, float clearance, vec3 place, violation *worst) {
    if (plane->present) {
        float depth = clearance - vec3_dot(vec3_sub(place, plane->point), plane->normal);
        *worst = depth > worst->depth ? (violation){plane->normal, depth} : *worst;
    }
}

/* Of the point's own planes and those of the spans on either side. */
static bool find_violation(const strand_contacts *contacts, size_t point, vec3 place,
                           violation *worst) {
    size_t count = contacts->strand->count;
    float tolerance = TOLERANCE * contacts->cm;
    *worst = (violation){.depth = tolerance};
    for (size_t m = 0; !contacts->strand->segments[point].held && m < contacts->mesh_count; m++) {
        const contact *self = &contacts->all[m * count + point];
        consider(&self->own, self->clearance, place, worst);
        consider(&self->span, 0.5f * self->clearance, place, worst);
        if (point + 1 < count) {
            consider(&self[1].span, 0.5f * self->clearance, place, worst);
        }
    }
    return worst->depth > tolerance;
}

static bool any_violation(const strand_contacts *contacts, const vec3 *points) {
    violation found;
    for (size_t i = 0; i < contacts->strand->count; i++) {
        if (find_violation(contacts, i, points[i], &found)) {
            return true;
        }
    }
    return false;
}

static vec3 slide_clear(const strand_contacts *contacts, size_t point, vec3 place) {
    violation found;
    for (int i = 0; i < MAX_PLANES_IN_TURN && find_violation(contacts, point, place, &found); i++) {
        place = vec3_add_scaled(place, found.normal, found.depth);
    }
    return place;
}

/* Where the pivot could not get in front of a span's plane, the far end must go the further, for
 * the span to pass the collider. */
static bool find_span_violation(const strand_contacts *contacts, size_t point, vec3 pivot, vec3 arm,
                                violation *worst) {
    bool found = find_violation(contacts, point, vec3_add(pivot, arm), worst);
    for (size_t m = 0; m < contacts->mesh_count; m++) {
        const contact *self = &contacts->all[m * contacts->strand->count + point];
        float share = self->span.present ? share_along(pivot, arm, self->span.point) : 0;
        violation there = {.depth = TOLERANCE * contacts->cm};
        if (share > 0) {
            float clearance = 0.5f * min_float(self[-1].clearance, self->clearance);
            consider(&self->span, clearance, vec3_add_scaled(pivot, arm, share), &there);
        }
        if (there.depth > TOLERANCE * contacts->cm && there.depth > share * worst->depth) {
            *worst = (violation){there.normal, there.depth / max_float(share, LEAST_LEVER)};
            found = true;
        }
    }
    return found;
}

static vec3 swing_clear(const strand_contacts *contacts, size_t point, vec3 pivot, vec3 arm) {
    float length = vec3_length(arm);
    violation found;
    for (int i = 0;
         i < MAX_PLANES_IN_TURN && find_span_violation(contacts, point, pivot, arm, &found); i++) {
        vec3 up = found.normal;
        float height = vec3_dot(arm, up);
        float rise = clamp_float(height + found.depth, -length, length);
        vec3 level = vec3_normalize_or(vec3_add_scaled(arm, up, -height), vec3_perpendicular(up));
        arm =
            vec3_add_scaled(vec3_scale(up, rise), level, sqrtf((length - rise) * (length + rise)));
    }
    return vec3_add(pivot, arm);
}

/* The segment from a leader that has moved from `was` to `is`. It aims back at its point, but never
 * backwards along the strand, which would fold it. */
static vec3 follow(const strand_contacts *contacts, vec3 was, vec3 is, vec3 point, float length) {
    vec3 ahead = vec3_normalize_or(vec3_sub(point, was), (vec3){0});
    vec3 back = vec3_sub(was, is);
    back = vec3_add_scaled(back, ahead, -min_float(vec3_dot(back, ahead), 0));
    vec3 aim = vec3_add_scaled(back, ahead, max_float(length, RETURN_LENGTH * contacts->cm));
    return vec3_scale(vec3_normalize_or(aim, ahead), length);
}

static void pass_from_tip(const strand_contacts *contacts, float time, vec3 *points) {
    const swing *strand = contacts->strand;
    vec3 was = {0};
    for (size_t i = strand->count; i-- > 0;) {
        vec3 place = points[i];
        if (i + 1 < strand->count) {
            place = vec3_add(points[i + 1], follow(contacts, was, points[i + 1], place,
                                                   length_at(strand, i + 1, time)));
        }
        was = points[i];
        points[i] = strand->segments[i].held ? was : slide_clear(contacts, i, place);
    }
}

static void pass_from_root(const strand_contacts *contacts, float time, vec3 *points) {
    const swing *strand = contacts->strand;
    vec3 was = points[0];
    for (size_t i = 1; i < strand->count; i++) {
        vec3 arm = follow(contacts, was, points[i - 1], points[i], length_at(strand, i, time));
        was = points[i];
        points[i] = strand->segments[i].held ? was : swing_clear(contacts, i, points[i - 1], arm);
    }
}

/* A strand that is drawn tight round a thin collider has to slide further than its planes let it.
 * They are then found anew. */
bool push_off_planes(const strand_contacts *contacts, float time, vec3 *points) {
    int pass = 0;
    for (; pass < MAX_PASSES && any_violation(contacts, points); pass++) {
        if (pass > 0 && pass % PASSES_PER_SEARCH == 0) {
            find_contacts(contacts, time, points, 0, 0);
            carry_planes(contacts, time, points);
        }
        pass_from_tip(contacts, time, points);
        pass_from_root(contacts, time, points);
    }
    return pass <= PASSES_PER_SEARCH;
}
