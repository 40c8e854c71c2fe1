/* Moves the proxies of points. Most stay within the ball that their probe knows, and are done in
 * lanes; the others walk. */
#include "touches.h"

LANE_INLINE vint leaves_ball(const rod_touch *touch, vvec3 drift, vfloat room) {
    vfloat radius = room + touch->shelter;
    return (vvec3_dot(drift, drift) > radius * vfloat_abs(radius)) |
           (room + vvec3_dot(touch->normal, drift) < 0);
}

/* The proxies that one collider has yet to walk. */
typedef struct walkers {
    prober with;
    float time;
    bool moving;
    probe_batch batch;
} walkers;

LANE_INLINE void begin_walkers(const rod *rods, size_t obstacle_index, bool moving, walkers *out) {
    out->with = prober_for(rods, obstacle_index);
    out->time = time_of(rods, moving);
    out->moving = moving;
    out->batch.count = 0;
}

LANE_INLINE void let_walk(walkers *all) {
    if (all->batch.count > 0) {
        walk_probes(&all->with, all->time, all->moving, &all->batch);
    }
}

static void add_walkers(const rod *rods, walkers *all, size_t i, rod_touch *touch, const vvec3 *aim,
                        vint walks) {
    vvec3 place = proxy_of(rods, touch, i);
    vvec3 move = vvec3_sub(*aim, touch->offset);
    touch->offset = vvec3_select(walks, *aim, touch->offset);
    uint32_t lanes = vint_bits(walks);
    while ((lanes = add_probes(&all->batch, touch, &place, &move, lanes))) {
        let_walk(all);
    }
}

LANE_INLINE void move_proxy(const rod *rods, walkers *all, size_t i, rod_touch *touch, vvec3 aim,
                            bool moving, vint lanes) {
    vvec3 move = vvec3_sub(aim, touch->offset);
    vvec3 drift = vvec3_add(touch->drift, moving ? vvec3_sub(move, touch->surface_move) : move);
    vvec3 reached = aim;
    if (vint_any(touch->near)) {
        vfloat stop = vfloat_max(touch->standoff, touch->floor);
        vfloat depth = stop - touch->distance - vvec3_dot(touch->normal, drift);
        vint pushed = touch->near & (depth > 0) & ~is_loose(touch);
        drift = vvec3_select(pushed, vvec3_add_scaled(drift, touch->normal, depth), drift);
        reached = vvec3_select(pushed, vvec3_add_scaled(aim, touch->normal, depth), aim);
    }
    vfloat room = moving ? touch->room - touch->shrink : touch->room;
    vint walks = leaves_ball(touch, drift, room);
    if (vint_any(touch->in_crease)) {
        walks |= touch->in_crease &
                 (touch->wall_distance + vvec3_dot(touch->wall_normal, drift) < touch->floor / 2);
    }
    walks &= lanes & (rods->points[i].inverse_mass > 0);
    lanes &= ~walks;
    touch->drift = vvec3_select(lanes, drift, touch->drift);
    touch->offset = vvec3_select(lanes, reached, touch->offset);
    touch->room = vfloat_select(lanes, room, touch->room);
    if (vint_any(walks)) {
        add_walkers(rods, all, i, touch, &aim, walks);
    }
}

void follow_move(rod *rods, size_t obstacle_index, size_t point, vvec3 aim, vint lanes) {
    walkers all;
    begin_walkers(rods, obstacle_index, false, &all);
    move_proxy(rods, &all, point, &touches_with(rods, obstacle_index)[point], aim, false, lanes);
    let_walk(&all);
}

void follow_surfaces(rod *rods, bool foreseen) {
    for (size_t k = 0; k < rods->obstacle_count; k++) {
        walkers all;
        begin_walkers(rods, k, true, &all);
        rod_touch *touches = touches_with(rods, k);
        for (size_t i = rods->held; i < rods->count; i++) {
            const rod_point *point = &rods->points[i];
            move_proxy(rods, &all, i, &touches[i], foreseen ? point->solved : point->move, true,
                       vint_all(-1));
        }
        let_walk(&all);
        if (rods->spans) {
            check_spans(rods, k, true, vint_all(-1));
        }
    }
}

void follow_moves(rod *rods, vint lanes) {
    for (size_t k = 0; k < rods->obstacle_count; k++) {
        walkers all;
        begin_walkers(rods, k, false, &all);
        rod_touch *touches = touches_with(rods, k);
        for (size_t i = rods->held; i < rods->count; i++) {
            move_proxy(rods, &all, i, &touches[i], rods->points[i].move, false, lanes);
        }
        let_walk(&all);
        if (rods->spans) {
            check_spans(rods, k, false, lanes);
        }
    }
}
