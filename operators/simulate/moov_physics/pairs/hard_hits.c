#include "hard_hits.h"

/* Keeps a point at least `least` in front of the place `along` a segment, or as far as it was. */
static void keep_in_front(shared_point *point, shared_point *ends, float along, quad normal,
                          float least) {
    float before = quad_dot(point->start - quad_lerp(ends[0].start, ends[1].start, along), normal);
    float rise = quad_dot(point->move - quad_lerp(ends[0].move, ends[1].move, along), normal);
    float depth = min_float(least - before, 0) - rise;
    float shares[] = {(1 - along) * ends[0].move[3], along * ends[1].move[3]};
    if (depth > 0 && point->move[3] > 0) {
        quad impulse =
            normal * (depth / (point->move[3] + (1 - along) * shares[0] + along * shares[1]));
        point->move += impulse * point->move[3];
        ends[0].move -= impulse * shares[0];
        ends[1].move -= impulse * shares[1];
    }
}

void guard_hard_hits(const simulation *sim, const run_contacts *contacts) {
    float radius = sim->settings.hair_contact.radius;
    for (size_t k = 0; k < contacts->hard_count; k++) {
        size_t i = (size_t)contacts->hard[k];
        quad normal = {contacts->normal[0][i], contacts->normal[1][i], contacts->normal[2][i], 0};
        for (size_t side = 0; side < 2; side++, normal = -normal) {
            shared_point *own = &sim->shared.points[contacts->slots[side][i]];
            shared_point *other = &sim->shared.points[contacts->slots[1 - side][i]];
            for (size_t end = 0; end < 2; end++) {
                keep_in_front(own + end, other, contacts->along[1 - side][i], normal, radius);
            }
        }
    }
}

void mark_anchored_points(const simulation *sim, const run_contacts *contacts) {
    bool *anchored = sim->shared.anchored;
    for (size_t i = 0; i < contacts->count; i++) {
        for (size_t side = 0; side < 2; side++) {
            const shared_point *other = &sim->shared.points[contacts->slots[1 - side][i]];
            if (other[0].move[3] + other[1].move[3] == 0) {
                anchored[contacts->slots[side][i]] = true;
                anchored[contacts->slots[side][i] + 1] = true;
            }
        }
    }
}
