/* The end of a substep's contact: velocities after an impact, and the standoffs for the next. */
#include "touches.h"

/* In cm/s: how fast a point regains its radius, and the slowest impact that bounces. */
#define EASING_SPEED 15.0f
#define BOUNCE_SPEED 10.0f
/* The share of its depth that a point regains in a substep. */
#define RECOVERY_SHARE 0.25f
/* In cm/s². A point that does not rise when asked is pinched, and is asked only this much for
 * each point of its strand. One that does is asked for several times as much the next time. */
#define LEAST_RECOVERY 5.0f
#define RECOVERY_GROWTH 3.0f

LANE_INLINE vvec3 with_normal_speed(const rod_touch *touch, vint where, vvec3 v, vfloat speed) {
    return vvec3_select(where,
                        vvec3_add_scaled(v, touch->normal, speed - vvec3_dot(touch->normal, v)), v);
}

/* `blow` is a change of speed along the normal, whose friction the solve has not had. */
LANE_INLINE void rub_on_impact(const settings *set, const rod_touch *touch, vint where, vfloat blow,
                               rod_motion *motion) {
    vvec3 slide = across(touch->normal, vvec3_sub_scaled(motion->velocity, touch->surface_move,
                                                         vfloat_all(1 / set->solver.h)));
    vfloat held = vfloat_min(set->meshes.friction * blow / vvec3_length(slide), vfloat_all(1));
    boost(motion, where & (blow > 0), vvec3_scale(slide, -held));
}

/* An impact has all its friction at once, so it is left out of the force that rubs next time. */
LANE_INLINE vvec3 force_without_impact(const settings *set, const rod_touch *touch,
                                       vfloat approach) {
    vfloat impact = approach * (set->solver.h / (set->solver.step * set->solver.step));
    vfloat pressure = vvec3_dot(touch->spring.force, touch->normal);
    return vvec3_where(pressure > impact, vvec3_scale(touch->spring.force, 1 - impact / pressure));
}

/* A point in contact leaves with the surface's speed plus its rebound. It loses what speed it has
 * from recovering, or from BDF2's overshoot, but not what takes it off a surface that curves away.
 */
LANE_INLINE void respond(const settings *set, vint touching, rod_motion *motion, rod_touch *touch) {
    float rate = 1 / set->solver.h;
    vfloat surface_speed = vvec3_dot(touch->normal, touch->surface_move) * rate;
    vfloat approach = surface_speed - vvec3_dot(touch->normal, motion->earlier_velocity);
    vfloat leaving = vvec3_dot(touch->normal, motion->velocity) - surface_speed -
                     2 * rate * touch->recovery - vfloat_max(approach, (vfloat){0});
    vfloat speed = surface_speed + vfloat_max(leaving, (vfloat){0});
    vint strikes = touching & (approach > BOUNCE_SPEED) & ~is_loose(touch);
    if (vint_any(strikes)) {
        vfloat rebound = approach * set->meshes.restitution;
        vfloat rubbed = touch->spring.pressure / set->solver.step;
        rub_on_impact(set, touch, strikes, approach + rebound - rubbed, motion);
        vvec3 force = vvec3_where(rebound == 0, force_without_impact(set, touch, approach));
        touch->spring.force = vvec3_select(strikes, force, touch->spring.force);
        speed = vfloat_select(strikes, vfloat_max(speed, surface_speed + rebound), speed);
    }
    /* A loose point is only pushed, so it may still be on its way in. */
    touching &= ~is_loose(touch) | (vvec3_dot(touch->normal, motion->velocity) > speed);
    motion->velocity = with_normal_speed(touch, touching, motion->velocity, speed);
    motion->earlier_velocity = with_normal_speed(touch, touching, motion->earlier_velocity, speed);
    motion->trend = with_normal_speed(touch, touching, motion->trend, speed);
}

/* On a body in fast motion, a faster exit shows no more. */
LANE_INLINE vfloat easing_step(const rod *rods, vvec3 surface_move) {
    return vfloat_max(vvec3_length(surface_move) / 2,
                      vfloat_all(EASING_SPEED * rods->sim->settings.solver.h));
}

LANE_INLINE vfloat earned_recovery(const rod *rods, vfloat height, vfloat earlier_height) {
    float step = rods->sim->settings.solver.step;
    return LEAST_RECOVERY * (float)rods->count * step * step +
           RECOVERY_GROWTH * vfloat_max(height - earlier_height, (vfloat){0});
}

LANE_INLINE void raise_standoff(const rod *rods, vfloat height, rod_touch *touch) {
    vfloat depth = vfloat_max(touch->radius - height, (vfloat){0});
    vfloat earned = earned_recovery(rods, height, touch->height);
    vfloat firm = vfloat_min(earned, RECOVERY_SHARE * depth);
    vfloat recovery = vfloat_min(vfloat_select(is_loose(touch), depth, firm),
                                 easing_step(rods, touch->surface_move));
    vint near = touch->near;
    touch->recovery = vfloat_where(near, recovery);
    touch->standoff = touch->radius - vfloat_where(near, depth - recovery);
    touch->height = vfloat_select(near, height, vfloat_all(INFINITY));
    vfloat floor = floor_for(touch->radius);
    touch->floor = vfloat_select(~near | (height >= floor), floor, touch->floor);
}

static void finish_points(rod *rods, rod_touch *touches) {
    for (size_t i = rods->held; i < rods->count; i++) {
        rod_point *point = &rods->points[i];
        rod_touch *touch = &touches[i];
        if (vint_any(touch->near)) {
            vfloat height = height_after(touch, point->move);
            vint touching = touch->near & (vvec3_dot(touch->spring.force, touch->normal) > 0) &
                            (height < touch->standoff + slack_of(rods, i));
            if (vint_any(touching)) {
                respond(&rods->sim->settings, touching, &point->motion, touch);
            }
            raise_standoff(rods, height, touch);
            rods->loose |= is_loose(touch);
        } else {
            touch->recovery = (vfloat){0};
            touch->standoff = touch->radius;
            touch->height = vfloat_all(INFINITY);
            touch->floor = floor_for(touch->radius);
        }
        touch->offset = vvec3_sub(touch->offset, point->move);
    }
}

static void finish_spans(rod *rods, rod_span *spans) {
    vfloat keep = vfloat_all(span_radius(&rods->sim->settings.meshes));
    for (size_t j = first_free_segment(rods); j < rods->count; j++) {
        const rod_point *point = &rods->points[j];
        rod_span *span = &spans[j];
        span->checked = vvec3_sub(span->checked, point->move);
        if (j + 1 == rods->count) {
            break;
        }
        vfloat height = span_height(span, point->move, point[1].move);
        vfloat depth = vfloat_where(span->near & (height < keep), keep - height);
        vfloat earned = earned_recovery(rods, height, span->height);
        span->standoff = keep - depth +
                         vfloat_min(vfloat_min(earned, RECOVERY_SHARE * depth),
                                    easing_step(rods, span->surface_move));
        span->height = vfloat_select(span->near, height, vfloat_all(INFINITY));
        span->level = vfloat_where(span->near, -height);
    }
}

void finish_contacts(rod *rods) {
    rods->loose = (vint){0};
    for (size_t k = 0; k < rods->obstacle_count; k++) {
        finish_points(rods, touches_with(rods, k));
        if (rods->spans) {
            finish_spans(rods, spans_with(rods, k));
        }
    }
    rods->let_go |= rods->loose | rods->torn;
}
