/* Moves the proxies of points. Most stay within the ball that their probe knows, and are done in
 * lanes; the others walk. */
#include "touches.h"

LANE_INLINE vint leaves_ball(const rod_touch *touch, vvec3 drift, vfloat room) {
    vfloat radius = room + touch->shelter;
    return (vvec3_dot(drift, drift) > radius * vfloat_abs(radius)) |
           (room + vvec3_dot(touch->normal, drift) < 0);
}

static void walk_lanes(const rod *rods, prober *with, size_t i, rod_touch *touch, const vvec3 *aim,
                       bool moving, uint32_t lanes) {
    for (; lanes; lanes &= lanes - 1) {
        size_t lane = (size_t)__builtin_ctz(lanes);
        probe point = probe_in_lane(touch, lane);
        with->hint.leaf = touch->leaf[lane] ? touch->leaf[lane] : with->hint.leaf;
        vec3 target = vvec3_lane(aim, lane);
        probe_walk walk = {proxy_in_lane(rods, touch, i, lane),
                           vec3_sub(target, vvec3_lane(&touch->offset, lane)),
                           time_of(rods, moving), moving};
        vvec3_set_lane(&touch->offset, lane, vec3_add(target, walk_probe(with, walk, &point)));
        set_probe_in_lane(touch, lane, &point);
        touch->leaf[lane] = with->hint.leaf;
    }
}

LANE_INLINE void move_proxy(const rod *rods, prober *with, size_t i, rod_touch *touch, vvec3 aim,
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
        walk_lanes(rods, with, i, touch, &aim, moving, vint_bits(walks));
    }
}

void follow_move(rod *rods, size_t obstacle_index, size_t point, vvec3 aim, vint lanes) {
    prober with = prober_for(rods, obstacle_index);
    move_proxy(rods, &with, point, &touches_with(rods, obstacle_index)[point], aim, false, lanes);
}

void follow_surfaces(rod *rods, bool foreseen) {
    for (size_t k = 0; k < rods->obstacle_count; k++) {
        prober with = prober_for(rods, k);
        rod_touch *touches = touches_with(rods, k);
        for (size_t i = rods->held; i < rods->count; i++) {
            const rod_point *point = &rods->points[i];
            move_proxy(rods, &with, i, &touches[i], foreseen ? point->solved : point->move, true,
                       vint_all(-1));
        }
        if (rods->spans) {
            check_spans(rods, k, true, vint_all(-1));
        }
    }
}

void follow_moves(rod *rods, vint lanes) {
    for (size_t k = 0; k < rods->obstacle_count; k++) {
        prober with = prober_for(rods, k);
        rod_touch *touches = touches_with(rods, k);
        for (size_t i = rods->held; i < rods->count; i++) {
            move_proxy(rods, &with, i, &touches[i], rods->points[i].move, false, lanes);
        }
        if (rods->spans) {
            check_spans(rods, k, false, lanes);
        }
    }
}
