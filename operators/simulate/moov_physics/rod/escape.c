/* What becomes of points that the solve could not keep by their proxies.
 *
 * First they give up their radius. Then their segments are turned, from the root outwards, just far
 * enough to bring each point out: that is how a straight strand buckles when it is struck end on,
 * which no linear step can find. A point that is still far from its proxy is pinched or hooked. It
 * lets go: the proxy joins it, and it eases out of the collider by the nearest way. */
#include "touches.h"

/* In cm, beyond its slack: how far from its proxy a point lets go. */
#define LETTING_GO 0.1f
#define ESCAPE_ROUNDS 3

LANE_INLINE vfloat squared_dent(const rod_point *point, const rod_touch *touch) {
    vvec3 dent = vvec3_sub(touch->offset, point->move);
    return vvec3_dot(dent, dent);
}

/* The strands with a point that is further from its proxy than its slack and `more`. */
static vint strands_beyond(const rod *rods, float more) {
    vint lanes = {0};
    for (size_t k = 0; k < rods->obstacle_count; k++) {
        const rod_touch *touches = touches_with(rods, k);
        for (size_t i = rods->held; i < rods->count; i++) {
            vfloat limit = slack_of(rods, i) + more;
            lanes |= squared_dent(&rods->points[i], &touches[i]) > limit * limit;
        }
    }
    return lanes;
}

vint sunken_strands(const rod *rods) {
    return strands_beyond(rods, 0);
}

static void give_up_radius(rod *rods, vint lanes) {
    for (size_t k = 0; k < rods->obstacle_count; k++) {
        for (size_t i = rods->held; i < rods->count; i++) {
            rod_touch *touch = &touches_with(rods, k)[i];
            vfloat lowered = vfloat_min(height_after(touch, rods->points[i].move), touch->standoff);
            touch->standoff = vfloat_select(lanes & touch->near, lowered, touch->standoff);
        }
    }
    follow_moves(rods, lanes);
}

/* The segment, turned as little as possible so that its end rises by `rise` along the normal.
 * `lean` decides the way where it points straight at the surface. */
LANE_INLINE vvec3 turned_out(vvec3 segment, vvec3 normal, vfloat rise, vvec3 lean) {
    vfloat length = vvec3_length(segment);
    vfloat height = vfloat_min(vvec3_dot(segment, normal) + rise, length);
    vvec3 side = across(normal, vvec3_add_scaled(segment, lean, length));
    vfloat width = vfloat_sqrt(vfloat_max(length * length - height * height, (vfloat){0}));
    vfloat squared = vvec3_dot(side, side);
    vvec3 turned =
        vvec3_add_scaled(vvec3_scale(normal, height), side, width / vfloat_sqrt(squared));
    return vvec3_select(squared > 1e-20f, turned, segment);
}

/* Moves point i round the one before until it is within its slack of every proxy, if it can be. */
static vint turn_segment(rod *rods, size_t i, vvec3 lean, vint lanes) {
    rod_point *point = &rods->points[i];
    vint turned = {0};
    for (int round = 0; round < ESCAPE_ROUNDS && vint_any(lanes); round++) {
        vint again = {0};
        for (size_t k = 0; k < rods->obstacle_count; k++) {
            const rod_touch *touch = &touches_with(rods, k)[i];
            follow_move(rods, k, i, point->move, lanes);
            vfloat slack = slack_of(rods, i);
            vfloat dent = vfloat_sqrt(squared_dent(point, touch));
            vint sunk = lanes & (dent > slack);
            vvec3 normal = vvec3_scale(vvec3_sub(touch->offset, point->move), 1 / dent);
            vvec3 segment = segment_at_end(point - 1);
            vvec3 change = vvec3_sub(turned_out(segment, normal, dent - slack / 2, lean), segment);
            point->move = vvec3_select(sunk, vvec3_add(point->move, change), point->move);
            again |= sunk;
        }
        turned |= again;
        lanes = again;
    }
    return turned;
}

/* The frame goes with its segment, and keeps its spin. What compressed the rod is relieved. */
static void turn_frame(rod_motion *motion, vvec3 from, vvec3 to, vint lanes) {
    vvec3 axis = vvec3_cross(from, to);
    vfloat squared = vvec3_dot(from, from);
    vquat turn = vquat_normalize((vquat){axis.x, axis.y, axis.z, squared + vvec3_dot(from, to)});
    lanes &= vquat_dot(turn, turn) > 0.5f;
    motion->frame = vquat_select(lanes, vquat_mul(turn, motion->frame), motion->frame);
    motion->earlier_frame =
        vquat_select(lanes, vquat_mul(turn, motion->earlier_frame), motion->earlier_frame);
    motion->stretch = vfloat_where(~lanes | (motion->stretch > 0), motion->stretch);
}

static void turn_strands_out(rod *rods, vint lanes) {
    vvec3 shift = {0};
    vvec3 heading = {0};
    for (size_t k = 0; rods->held == 0 && k < rods->obstacle_count; k++) {
        vvec3 dent = vvec3_sub(touches_with(rods, k)->offset, rods->points->move);
        shift = vvec3_add(shift, dent);
    }
    vint free_root = lanes & (rods->points->inverse_mass > 0);
    shift = vvec3_where(free_root, shift);
    rods->points->move =
        vvec3_select(free_root, vvec3_add(rods->points->move, shift), rods->points->move);
    for (size_t i = first_free_segment(rods) + 1; i < rods->count; i++) {
        rod_point *point = &rods->points[i];
        vint free = lanes & (point->inverse_mass > 0);
        vfloat limit = point[-1].stretch_limit;
        /* A pin stays behind. */
        rods->torn |= lanes & ~free & (vvec3_dot(shift, shift) > limit * limit);
        vvec3 before = point->move;
        point->move = vvec3_select(free, vvec3_add(before, shift), before);
        vvec3 segment = segment_at_end(point - 1);
        vvec3 lean = vvec3_add_scaled(vvec3_scale(heading, vfloat_all(0.05f)),
                                      vquat_x_axis(point[-1].motion.frame), vfloat_all(0.005f));
        vint turned = turn_segment(rods, i, lean, free);
        turn_frame(&point[-1].motion, segment, segment_at_end(point - 1), turned);
        heading = vvec3_normalize_or(segment_at_end(point - 1), (vvec3){0});
        shift = vvec3_sub(point->move, before);
    }
    follow_moves(rods, lanes);
}

static void let_go(rod *rods, size_t obstacle_index, size_t i, uint32_t lanes) {
    rod_touch *touch = &touches_with(rods, obstacle_index)[i];
    prober with = prober_for(rods, obstacle_index);
    probe_batch batch;
    batch.count = 0;
    vvec3 place = vvec3_add(place_of(rods, i), rods->points[i].move);
    add_probes(&batch, touch, &place, NULL, lanes);
    batch.probes = (rod_touch){.distance = vfloat_all(-INFINITY), .radius = batch.probes.radius};
    start_probes(&with, time_of(rods, false), &batch);
    for (; lanes; lanes &= lanes - 1) {
        size_t lane = (size_t)__builtin_ctz(lanes);
        vvec3_set_lane(&touch->offset, lane, vvec3_lane(&rods->points[i].move, lane));
        vvec3_set_lane(&touch->spring.force, lane, (vec3){0});
        if (rods->spans) {
            rod_span *span = &spans_with(rods, obstacle_index)[i];
            vvec3_set_lane(&span->checked, lane, vvec3_lane(&touch->offset, lane));
            span->near[lane] = span[-(i > 0)].near[lane] = 0;
            span->room[lane] = span[-(i > 0)].room[lane] = 0;
        }
    }
}

static void let_strands_go(rod *rods) {
    for (size_t k = 0; k < rods->obstacle_count; k++) {
        for (size_t i = rods->held; i < rods->count; i++) {
            vfloat limit = slack_of(rods, i) + LETTING_GO;
            vint caught = squared_dent(&rods->points[i], &touches_with(rods, k)[i]) > limit * limit;
            if (vint_any(caught)) {
                let_go(rods, k, i, vint_bits(caught));
            }
            rods->torn |= caught;
        }
    }
}

void escape(rod *rods) {
    vint sunken = sunken_strands(rods);
    if (!vint_any(sunken)) {
        return;
    }
    give_up_radius(rods, sunken);
    sunken &= sunken_strands(rods) & ~rods->loose;
    if (vint_any(sunken)) {
        turn_strands_out(rods, sunken);
    }
    let_strands_go(rods);
}
