/* Contact of points with meshes, in every substep.
 *
 * After the solve, a point behind its plane is put back on it, and friction takes from its slip up
 * to that push times the coefficient: Coulomb's law at any step size. The direct solver also hears
 * of contacts beforehand, as springs, since a rod that is solved exactly and then dented at one
 * point is no longer exact. A contact gets its springs while its last force, and the force that
 * would stop its present approach, add up to a push; it lets go after one substep of pulling. */
#include "touches.h"

#include "../mesh/span_contact.h"

/* A contact's spring, in masses of its point. Stiffer ones would lose their force to rounding. */
#define CONTACT_SPRING 2000.0f
/* The same for friction. Stiffer ones would pass a load back and forth along the rod. */
#define FRICTION_SPRING 6.0f
/* In cm/s: how fast a point leaves a collider that it began in, and the slowest that bounces. */
#define EASING_SPEED 15.0f
#define BOUNCE_SPEED 10.0f
#define LINGERING_SPEED 40.0f
/* In weights of a point: the most that pushes it out of a depth that it already had. */
#define EASING_LOAD 60.0f
/* In cm: a spring strained further has met a rod that cannot give way. */
#define SPRING_TRAVEL 0.002f

LANE_INLINE vvec3 along_surface(const rod_touch *touch, vvec3 v) {
    return vvec3_sub_scaled(v, touch->normal, vvec3_dot(touch->normal, v));
}

/* Friction starts from its last force and what the expected slip adds, as far as the grip allows.
 * A soft spring answers any other slip, so a point that holds comes to rest, and does not creep. */
LANE_INLINE void choose_friction(vvec3 last_push, vvec3 expected, vfloat grip, vfloat stiffest,
                                 rod_touch *touch) {
    vvec3 slip = along_surface(touch, expected);
    vfloat spring = vfloat_min(grip / (vvec3_length(slip) + 1e-20f), stiffest);
    vvec3 last = along_surface(touch, last_push);
    vvec3 push = vvec3_sub_scaled(last, slip, spring);
    push = vvec3_scale(push, vfloat_min(grip / vvec3_length(push), vfloat_all(1)));
    /* A sliding point is slowed by what the push has grown, which the spring is not to undo. */
    slip = vvec3_add_scaled(slip, vvec3_sub(push, last), 1 - spring / stiffest);
    touch->friction_spring = spring;
    touch->spring_rest = vvec3_add_scaled(vvec3_add(touch->spring_rest, slip), push,
                                          vfloat_where(spring > 1e-12f, 1 / spring));
}

LANE_INLINE void choose_springs(const settings *set, const rod_point *point, rod_touch *touch) {
    vfloat squared_step = vfloat_all(set->solver.step * set->solver.step);
    vvec3 last_push = vvec3_scale(touch->force, squared_step);
    vvec3 trend = vvec3_lerp(point->motion.trend, point->motion.velocity, vfloat_all(2));
    vvec3 expected = vvec3_sub(vvec3_scale(trend, vfloat_all(set->solver.h)), touch->surface_move);
    /* A point that has only been laid down presses with its own weight. */
    vfloat pressure = vvec3_dot(touch->normal, last_push);
    vint laid_down =
        (pressure == 0) & (vvec3_dot(point->motion.velocity, point->motion.velocity) == 0);
    pressure = vfloat_select(laid_down, -vvec3_dot(touch->normal, point->fall), pressure);
    vint pressed = touch->near & (pressure + depth_after(touch, expected) > 0);
    vfloat sunk = depth_after(touch, (vvec3){0});
    vfloat stiffness = vfloat_clamp(EASING_LOAD * STANDARD_GRAVITY * squared_step /
                                        vfloat_max(sunk, vfloat_all(1e-9f)),
                                    1, CONTACT_SPRING);
    touch->normal_spring = vfloat_where(pressed, stiffness);
    touch->spring_rest = vvec3_add_scaled(touch->surface_move, touch->normal, sunk);
    choose_friction(last_push, expected, vfloat_max(pressure, (vfloat){0}) * set->meshes.friction,
                    vfloat_min(stiffness, vfloat_all(FRICTION_SPRING)), touch);
    touch->friction_spring = vfloat_where(pressed, touch->friction_spring);
}

LANE_INLINE vsym3 springs_of(const rod_touch *touch) {
    vvec3 stiffer = vvec3_scale(touch->normal, touch->normal_spring - touch->friction_spring);
    return vsym3_add_diagonal(vsym3_of(vmat3_outer(touch->normal, stiffer)),
                              touch->friction_spring);
}

void add_contact_springs(rod *rods) {
    for (size_t k = 0; k < rods->sim->obstacle_count; k++) {
        for (size_t i = rods->held; i < rods->count; i++) {
            rod_touch *touch = &touches_with(rods, k)[i];
            touch->normal_spring = (vfloat){0};
            if (!vint_any(touch->near)) {
                continue;
            }
            const rod_point *point = &rods->points[i];
            rod_stage *stage = &rods->stages[i];
            choose_springs(&rods->sim->settings, point, touch);
            vint pressed = touch->normal_spring > 0;
            vmat3 springs = vmat3_scale(vsym3_full(springs_of(touch)), point->mass);
            vsym3 sum = vsym3_add(vsym3_select(stage->pressed, stage->springs, (vsym3){0}),
                                  vsym3_of(springs));
            vvec3 load = vvec3_add(vvec3_where(stage->pressed, stage->spring_load),
                                   vmat3_apply(springs, touch->spring_rest));
            stage->springs = vsym3_select(pressed, sum, stage->springs);
            stage->spring_load = vvec3_select(pressed, load, stage->spring_load);
            stage->pressed |= pressed;
        }
    }
}

/* Replaces the push in the lanes that have left their ball. */
static vvec3 walk_lanes(const rod *rods, prober *with, size_t i, float time, uint32_t lanes,
                        rod_touch *touch, vvec3 push) {
    for (; lanes; lanes &= lanes - 1) {
        size_t lane = (size_t)__builtin_ctz(lanes);
        probe point = probe_in_lane(touch, lane);
        with->hint.leaf = touch->leaf[lane] ? touch->leaf[lane] : with->hint.leaf;
        vvec3_set_lane(&push, lane,
                       walk_probe(with, place_in_lane(rods, i, lane),
                                  vvec3_lane(&rods->points[i].move, lane), time, &point));
        set_probe_in_lane(touch, lane, &point);
        touch->leaf[lane] = with->hint.leaf;
    }
    return push;
}

LANE_INLINE vint leaves_ball(const rod_point *point, const rod_touch *touch, vvec3 relative_move) {
    vvec3 drift = vvec3_add(touch->drift, relative_move);
    vfloat room = touch->room - touch->shrink;
    vfloat radius = room + touch->shelter;
    return (point->inverse_mass > 0) & ((vvec3_dot(drift, drift) > radius * vfloat_abs(radius)) |
                                        (room + vvec3_dot(touch->normal, drift) < 0));
}

/* Walks the predicted move of points that come from afar, so that the solve has their plane. */
void foresee_contacts(rod *rods, int32_t substep) {
    float time = (float)substep / (float)rods->sim->settings.solver.substeps;
    for (size_t k = 0; k < rods->sim->obstacle_count; k++) {
        prober with = prober_for(rods, k);
        for (size_t i = rods->held; i < rods->count; i++) {
            const rod_point *point = &rods->points[i];
            rod_touch *touch = &touches_with(rods, k)[i];
            vint arriving = ~touch->near &
                            leaves_ball(point, touch, vvec3_sub(point->move, touch->surface_move));
            if (vint_any(arriving)) {
                walk_lanes(rods, &with, i, time, vint_bits(arriving), touch, (vvec3){0});
                touch->room += vfloat_where(arriving, touch->shrink);
            }
        }
    }
}

LANE_INLINE vvec3 with_normal_speed(const rod_touch *touch, vint where, vvec3 v, vfloat speed) {
    return vvec3_select(where,
                        vvec3_add_scaled(v, touch->normal, speed - vvec3_dot(touch->normal, v)), v);
}

/* Moves a point out, and stops it from going back that way; a deep push must not launch it. */
LANE_INLINE void lift(const settings *set, const rod_touch *touch, vint where, vvec3 push,
                      rod_point *point) {
    vvec3 relative =
        vvec3_sub_scaled(touch->surface_move, point->motion.velocity, vfloat_all(set->solver.h));
    vfloat stopping = vfloat_clamp(vvec3_dot(relative, push) / vvec3_dot(push, push), 0, 1);
    point->move = vvec3_select(where, vvec3_add(point->move, push), point->move);
    boost(&point->motion, where, vvec3_scale(push, stopping / set->solver.h));
}

/* `blow` is a change of speed along the normal. */
LANE_INLINE void rub_on_impact(const settings *set, const rod_touch *touch, vint where, vfloat blow,
                               rod_motion *motion) {
    vvec3 slide = along_surface(touch, vvec3_sub_scaled(motion->velocity, touch->surface_move,
                                                        vfloat_all(1 / set->solver.h)));
    vfloat held = vfloat_min(set->meshes.friction * blow / vvec3_length(slide), vfloat_all(1));
    boost(motion, where & (blow > 0), vvec3_scale(slide, -held));
}

/* An impact has all its friction at once, so it is left out of the force that rubs next time. */
LANE_INLINE vvec3 force_without_impact(const settings *set, const rod_touch *touch,
                                       vfloat approach) {
    vfloat impact = approach * (set->solver.h / (set->solver.step * set->solver.step));
    vfloat pressure = vvec3_dot(touch->force, touch->normal);
    return vvec3_where(pressure > impact, vvec3_scale(touch->force, 1 - impact / pressure));
}

/* A point in contact leaves with the surface's speed plus its rebound, however far it is pushed. */
LANE_INLINE void respond(const rod *rods, rod_point *point, rod_touch *touch, vvec3 push) {
    const settings *set = &rods->sim->settings;
    rod_motion *motion = &point->motion;
    vfloat depth = vvec3_length(push);
    vint pushed = depth > 0;
    vint touching = pushed | (vvec3_dot(touch->force, touch->normal) > 0);
    vfloat surface_speed = vvec3_dot(touch->normal, touch->surface_move) / set->solver.h;
    vfloat approach = surface_speed - vvec3_dot(touch->normal, motion->earlier_velocity);
    vint strikes = touching & (approach > BOUNCE_SPEED);
    vfloat rebound = vfloat_where(strikes, approach * set->meshes.restitution);

    lift(set, touch, pushed, push, point);
    vvec3 slip = along_surface(touch, vvec3_sub(point->move, touch->surface_move));
    vfloat held = vfloat_min(set->meshes.friction * depth / vvec3_length(slip), vfloat_all(1));
    nudge(rods, point, pushed, vvec3_scale(slip, -held));
    rub_on_impact(set, touch, strikes, approach + rebound - depth / set->solver.h, motion);

    vvec3 force = vvec3_scale(vvec3_sub_scaled(push, slip, held),
                              vfloat_all(1 / (set->solver.h * set->solver.h)));
    touch->force = vvec3_select(pushed, vvec3_add(touch->force, force), touch->force);
    touch->force = vvec3_select(strikes, force_without_impact(set, touch, approach), touch->force);
    touch->force = vvec3_where(rebound == 0, touch->force);

    vfloat speed = surface_speed + rebound;
    motion->velocity = with_normal_speed(touch, touching, motion->velocity, speed);
    motion->earlier_velocity = with_normal_speed(touch, touching, motion->earlier_velocity, speed);
    motion->trend = with_normal_speed(touch, touching, motion->trend, speed);
}

/* Whether a point lingers on a solid that stays near its root, as one that is caught there does. */
LANE_INLINE vint is_tethered(const rod *rods, const rod_point *point, const rod_touch *touch) {
    vfloat h = vfloat_all(rods->sim->settings.solver.h);
    vfloat sweep = vvec3_length(vvec3_sub(touch->surface_move, rods->points->move));
    vfloat slide =
        vvec3_length(vvec3_sub_scaled(touch->surface_move, point->motion.earlier_velocity, h));
    return (touch->side == 0) &
           (vfloat_max(sweep, slide) < h * (rods->held > 0 ? LINGERING_SPEED : 0));
}

/* A point that the solve could not lift stays where it is: forcing it would stretch the rod and
 * fling the strand. Only a tethered one is let into the surface. */
LANE_INLINE void yield_to_rod(const rod *rods, size_t i, rod_touch *touch, vint sprung) {
    vfloat depth = depth_after(touch, vvec3_sub(rods->points[i].solved, touch->surface_move));
    vint yields = sprung & (depth > SPRING_TRAVEL);
    if (vint_any(yields)) {
        vfloat lowest =
            vfloat_min(touch->standoff - vfloat_max(depth_after(touch, (vvec3){0}), (vfloat){0}),
                       vfloat_all(2 * SPRING_TRAVEL));
        lowest = vfloat_select(is_tethered(rods, &rods->points[i], touch), vfloat_all(-INFINITY),
                               lowest);
        touch->standoff =
            vfloat_select(yields, vfloat_max(touch->standoff - depth, lowest), touch->standoff);
    }
}

static void resolve_points(rod *rods, size_t obstacle_index, float time) {
    const solver_settings *solver = &rods->sim->settings.solver;
    prober with = prober_for(rods, obstacle_index);
    for (size_t i = rods->held; i < rods->count; i++) {
        rod_point *point = &rods->points[i];
        rod_touch *touch = &touches_with(rods, obstacle_index)[i];
        vint sprung = touch->normal_spring > 0;
        touch->force = (vvec3){0};
        if (vint_any(sprung)) {
            vvec3 strain = vvec3_sub(touch->spring_rest, rods->points[i].solved);
            vvec3 force = vvec3_scale(vsym3_apply(springs_of(touch), strain),
                                      vfloat_all(1 / (solver->step * solver->step)));
            touch->force = vvec3_where(sprung, force);
            yield_to_rod(rods, i, touch, sprung);
        }
        vvec3 relative = vvec3_sub(point->move, touch->surface_move);
        vfloat depth = depth_after(touch, relative);
        vvec3 push = vvec3_where(touch->near & (depth > 0), vvec3_scale(touch->normal, depth));
        vint stale = leaves_ball(point, touch, vvec3_add(relative, push));
        touch->room -= vfloat_where(~stale, touch->shrink);
        if (vint_any(stale)) {
            push = walk_lanes(rods, &with, i, time, vint_bits(stale), touch, push);
        }
        if (vint_any(sprung | (vvec3_dot(push, push) > 0))) {
            respond(rods, point, touch, push);
        }
    }
}

static span_end span_end_of(const rod *rods, const rod_touch *touches, size_t i, size_t lane) {
    return (span_end){place_in_lane(rods, i, lane), vvec3_lane(&rods->points[i].move, lane),
                      rods->points[i].inverse_mass[lane],
                      i < rods->held ? touches[i].radius[lane] : touches[i].standoff[lane]};
}

static bool resolve_span(rod *rods, const prober *with, const rod_touch *touches, size_t j,
                         size_t lane, float time) {
    span_end ends[2] = {span_end_of(rods, touches, j, lane),
                        span_end_of(rods, touches, j + 1, lane)};
    if (!push_span_out(with, time, ends)) {
        return false;
    }
    vint only = {0};
    only[lane] = -1;
    for (size_t end = 0; end < 2; end++) {
        rod_point *point = &rods->points[j + end];
        nudge(rods, point, only, vvec3_sub(vvec3_all(ends[end].move), point->move));
    }
    return true;
}

/* How far from a point nothing can be in the way, through this substep. */
LANE_INLINE vfloat clearance(const rod_point *point, const rod_touch *touch) {
    vfloat travel = vvec3_length(vvec3_sub(point->move, touch->surface_move));
    return vfloat_where(~touch->near, room_left(touch) - touch->shrink - travel);
}

/* Pushing one span disturbs the one before, so a rod that was pushed is gone over again. */
static void resolve_spans(rod *rods, size_t obstacle_index, float time) {
    prober with = prober_for(rods, obstacle_index);
    const rod_touch *touches = touches_with(rods, obstacle_index);
    uint32_t unsettled = UINT32_MAX;
    for (int pass = 0; pass < 3 && unsettled; pass++) {
        uint32_t pushed = 0;
        for (size_t j = first_free_segment(rods); j + 1 < rods->count; j++) {
            const rod_point *point = &rods->points[j];
            vfloat clear = clearance(point, &touches[j]) + clearance(point + 1, &touches[j + 1]);
            vint exposed =
                (clear < point->length) & (point->inverse_mass + point[1].inverse_mass > 0);
            for (uint32_t lanes = vint_bits(exposed) & unsettled; lanes; lanes &= lanes - 1) {
                size_t lane = (size_t)__builtin_ctz(lanes);
                pushed |= (uint32_t)resolve_span(rods, &with, touches, j, lane, time) << lane;
            }
        }
        unsettled = pushed;
    }
}

void resolve_contacts(rod *rods, int32_t substep) {
    const settings *set = &rods->sim->settings;
    size_t obstacle_count = rods->sim->obstacle_count;
    float time = (float)substep / (float)set->solver.substeps;
    for (size_t k = 0; set->meshes.segments && k < obstacle_count; k++) {
        resolve_spans(rods, k, time);
    }
    for (size_t k = 0; k < obstacle_count; k++) {
        resolve_points(rods, k, time);
    }
    for (size_t k = 0; k < obstacle_count; k++) {
        for (size_t i = rods->held; i < rods->count; i++) {
            rod_touch *touch = &touches_with(rods, k)[i];
            touch->drift =
                vvec3_add(touch->drift, vvec3_sub(rods->points[i].move, touch->surface_move));
            vfloat height = touch->distance + vvec3_dot(touch->normal, touch->drift);
            /* On a body in fast motion, a faster exit shows no more. */
            vfloat ease = vfloat_max(vvec3_length(touch->surface_move) / 2,
                                     vfloat_all(EASING_SPEED * set->solver.h));
            vfloat eased = vfloat_max(touch->standoff + ease, height);
            touch->standoff = vfloat_min(eased, touch->radius);
        }
    }
}
