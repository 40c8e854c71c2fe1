/* Between the stages of a substep, rods show their points to other strands, and take back what
 * those did to them. */
#include "touches.h"

#define DENT_STRAIN 0.03f
#define LEAST_DENT 1e-5f
#define TANGLED_POINTS 10
/* In radii of a strand: a point that is no higher lies on a mesh. */
#define LYING_HEIGHT 0.25f

/* Of each strand's root, in an array with `floats` to a slot. */
LANE_INLINE slot_offsets root_offsets(const rod *rods, size_t floats) {
    int32_t slots[LANES];
    EACH_LANE
    for (size_t lane = 0; lane < LANES; lane++) {
        slots[lane] = slot_of(rods->block, rods->first_lane + lane, 0);
    }
    return offsets_of(slots, floats);
}

void add_resting_loads(rod *rods) {
    slot_offsets roots = root_offsets(rods, 4);
    float step = rods->sim->settings.solver.step;
    for (size_t i = rods->held; i < rods->count; i++) {
        rod_point *point = &rods->points[i];
        vvec3 force = vquat_vector(pick_quads(rods->sim->shared.load + i, &roots));
        point->move = vvec3_add_scaled(point->move, force, point->inverse_mass * (step * step));
    }
}

LANE_INLINE void share_point(const rod *rods, const slot_offsets *roots, size_t i, vvec3 move) {
    const rod_point *point = &rods->points[i];
    shared_point *first = &rods->sim->shared.points[i];
    place_quads(&first->start, roots, vvec3_add(rods->base, point->motion.position),
                vfloat_all(i + 1 == rods->count ? -(float)i : (float)i));
    place_quads(&first->move, roots, move, point->inverse_mass);
}

void share_prediction(const rod *rods) {
    slot_offsets roots = root_offsets(rods, SHARED_FLOATS);
    for (size_t i = 0; i < rods->count; i++) {
        share_point(rods, &roots, i, rods->points[i].move);
    }
}

void take_prediction(rod *rods) {
    slot_offsets roots = root_offsets(rods, SHARED_FLOATS);
    for (size_t i = rods->held; i < rods->count; i++) {
        rods->points[i].move = vquat_vector(pick_quads(&rods->sim->shared.points[i].move, &roots));
    }
}

/* Meshes have their say after other strands, which must already see the point where it will lie. */
LANE_INLINE vvec3 find_support(const rod *rods, size_t i) {
    rod_point *point = &rods->points[i];
    float height = LYING_HEIGHT * rods->sim->settings.hair_contact.radius;
    vvec3 support = {0};
    for (size_t k = 0; i >= rods->held && k < rods->obstacle_count; k++) {
        const rod_touch *touch = &touches_with(rods, k)[i];
        if (vint_any(touch->near)) {
            vfloat depth = depth_after(touch, point->offered);
            support = vvec3_select(touch->near & (depth > -height), touch->normal, support);
            point->offered = vvec3_select(touch->near & (depth > 0),
                                          vvec3_add_scaled(point->offered, touch->normal, depth),
                                          point->offered);
        }
    }
    return support;
}

void share_points(const rod *rods) {
    shared_points shared = rods->sim->shared;
    slot_offsets roots = root_offsets(rods, SHARED_FLOATS);
    slot_offsets root_slots = root_offsets(rods, 1);
    for (size_t i = 0; i < rods->count; i++) {
        rod_point *point = &rods->points[i];
        point->offered = point->move;
        if (shared.support) {
            vint support = pack_normal(find_support(rods, i));
            EACH_LANE
            for (size_t lane = 0; lane < LANES; lane++) {
                shared.support[root_slots.at[lane] + i] = support[lane];
            }
        }
        share_point(rods, &roots, i, point->offered);
    }
}

LANE_INLINE vint anchored_lanes(const rod *rods, const slot_offsets *roots, size_t i) {
    const bool *anchored = rods->sim->shared.anchored;
    vint lanes = {0};
    if (anchored) {
        EACH_LANE
        for (size_t lane = 0; lane < LANES; lane++) {
            lanes[lane] = -(int32_t)anchored[roots->at[lane] + i];
        }
    }
    return lanes;
}

/* Other strands push single points, and the next solve would undo that with the whole rod's force.
 * In a tangle the two would wind each other up, so a dent may change a length only so much.
 * A pinned strand cannot be wound up, and keeps its say. */
static void limit_dents(rod *rods, vint tangled) {
    slot_offsets roots = root_offsets(rods, 1);
    for (size_t j = first_free_segment(rods); j + 1 < rods->count; j++) {
        rod_point *point = &rods->points[j];
        vvec3 segment = vvec3_add(vvec3_sub(point[1].motion.position, point->motion.position),
                                  vvec3_sub(point[1].move, point->move));
        vfloat share = (point->length + point->motion.stretch) / vvec3_length(segment);
        vfloat change = vfloat_min(vfloat_max(vfloat_all(1), share * (1 - DENT_STRAIN)),
                                   share * (1 + DENT_STRAIN)) -
                        1;
        vint dented = tangled & (change != 0) & (vfloat_abs(change) < 1e3f) &
                      (point[1].inverse_mass > 0) & ~anchored_lanes(rods, &roots, j + 1);
        point[1].move =
            vvec3_select(dented, vvec3_add_scaled(point[1].move, segment, change), point[1].move);
    }
}

/* The velocity becomes what it would be, had the solve made that move too. */
LANE_INLINE void take_as_velocity(const solver_settings *solver, rod_motion *motion, vvec3 move) {
    motion->trend = vvec3_add_scaled(motion->trend, move, vfloat_all(1 / solver->h));
    motion->velocity = vvec3_add_scaled(motion->velocity, move, vfloat_all(1 / solver->step));
}

void take_shared_moves(rod *rods) {
    const shared_points *shared = &rods->sim->shared;
    slot_offsets roots = root_offsets(rods, SHARED_FLOATS);
    slot_offsets quads = root_offsets(rods, 4);
    vint pushed_points = {0};
    for (size_t i = rods->held; i < rods->count; i++) {
        rod_point *point = &rods->points[i];
        vvec3 push =
            vvec3_sub(vquat_vector(pick_quads(&shared->points[i].move, &roots)), point->offered);
        if (shared->calm) {
            vvec3 eased = vvec3_scale(vquat_vector(pick_quads(shared->eased + i, &quads)),
                                      point->inverse_mass);
            take_as_velocity(&rods->sim->settings.solver, &point->motion, eased);
            push = vvec3_sub(push, eased);
        }
        nudge(rods, point, vvec3_dot(push, push) > 0, push);
        pushed_points -= vvec3_dot(push, push) > LEAST_DENT * LEAST_DENT;
    }
    /* More points were pushed than a few crossings explain. */
    vint tangled = pushed_points > TANGLED_POINTS;
    if (rods->sim->settings.solver.direct && vint_any(tangled)) {
        limit_dents(rods, tangled);
    }
}

void share_moves(const rod *rods) {
    slot_offsets roots = root_offsets(rods, SHARED_FLOATS);
    for (size_t i = 0; i < rods->count; i++) {
        const rod_point *point = &rods->points[i];
        place_quads(&rods->sim->shared.points[i].move, &roots, point->move, point->inverse_mass);
    }
}

void take_filtered_moves(rod *rods) {
    slot_offsets roots = root_offsets(rods, SHARED_FLOATS);
    vint changed = {0};
    for (size_t i = rods->held; i < rods->count; i++) {
        rod_point *point = &rods->points[i];
        vvec3 move = vquat_vector(pick_quads(&rods->sim->shared.points[i].move, &roots));
        vvec3 push = vvec3_sub(move, point->move);
        vint moved = vvec3_dot(push, push) > 0;
        nudge(rods, point, moved, push);
        changed |= moved;
    }
    if (vint_any(changed)) {
        follow_moves(rods, changed);
    }
}
