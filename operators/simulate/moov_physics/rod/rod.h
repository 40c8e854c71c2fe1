/* Cosserat rods, one a lane. A rod has a position on each point and a frame on each segment, whose
 * z axis runs along it. A joint sits on a point, between the segments that meet there.
 *
 * Lengths are in cm, from an origin at the strand's own root, and a substep works with moves rather
 * than positions, so float32 is as good far from the scene's origin as near it. Stiffnesses are
 * stored times the squared step, which gives them the units of a mass. */
#ifndef MOOV_ROD_H
#define MOOV_ROD_H

/* These kernels spill registers, and GCC spills less when it schedules before allocating. */
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("schedule-insns", "sched-pressure", "fp-contract=off")
#endif

#include "kernels.h"
#include "symmetric.h"

typedef struct rod_head {
    vvec3 origin;      /* in scene space */
    vquat guide;       /* the frame of the input's first segment */
    vquat first_guide; /* the same when the simulation began */
    /* For how long jams.c still restrains the strand, and the speed of what jammed it. */
    vfloat jam_seconds, jam_speed;
} rod_head;

/* What lasts from frame to frame. */
typedef struct rod_motion {
    vquat frame, earlier_frame;
    vvec3 position, velocity, earlier_velocity;
    vvec3 trend; /* the direct solver's last move, per second */
    /* Direct: the segment's length beyond its rest length. Iterative: its tension in chain.c. */
    vfloat stretch;
} rod_motion;

/* A point, the joint on it and the segment after it. */
typedef struct rod_point {
    vvec3 move;          /* in this substep */
    vvec3 fall;          /* the part of it that comes from gravity and forces */
    vfloat coast;        /* the seconds for which a velocity carries the point, less drag */
    vfloat inverse_mass; /* zero where the input moves the point */
    vfloat length, length_change;
    vquat rest, rest_change; /* the joint's turn at rest; changes are per substep */
    vfloat inverse_inertia, stretch_compliance, bend_compliance;
    vfloat stretch_limit; /* the most that the segment's length may differ from the input's */
    vfloat preload;       /* what `length` lacks of the input's, to preserve the groom */
    rod_motion motion;
    vfloat mass, inertia, stretch_stiffness, bend_stiffness;
    vvec3 solved;          /* the move that solves the linear step; before that, a guess */
    vvec3 offered;         /* the move that other strands were shown */
    vvec3 goal, goal_move; /* the input at the start of the frame, and its move through it */
    vfloat pull;           /* the share of the way to the goal that a substep closes */
    vvec3 air;
    vfloat air_grip; /* the share of the air's velocity that a substep takes on */
    vfloat arc;      /* the length from the root */
} rod_point;

/* The springs that stand for a contact in a solve, per unit of mass, and the force they bore. */
typedef struct rod_spring {
    vvec3 force;
    vfloat normal, friction; /* stiffnesses; zero while it is not pressed */
    vfloat pressure;         /* that the friction was chosen for, times the squared step */
    vvec3 rest;              /* the move at which they are slack */
} rod_spring;

/* A point's contact with one collider. It begins with the probe that follows its proxy; see
 * probe.h. */
typedef struct rod_touch {
    vvec3 normal;    /* out of the surface; zero when none is in sight */
    vfloat distance; /* at the last search; negative inside */
    /* Of a sheet, where the point belongs: its part's number from 1, negated behind; or 0. */
    vfloat side;
    vvec3 surface_move;  /* in a substep */
    vvec3 drift;         /* the point's travel since the search, as the surface sees it */
    vfloat room, shrink; /* the ball's radius, and what it loses in a substep */
    vfloat shelter;      /* how much wider the ball is, down to a plane `room` behind its centre */
    vfloat trusted;      /* the room that a near plane was given */
    vfloat radius;       /* the distance to keep */
    vfloat standoff;     /* the distance kept for now, while the point eases out */
    vfloat floor;        /* the least standoff; -INFINITY while the point is loose inside a solid */
    vint near, in_crease;

    vvec3 offset;            /* of the proxy, from where the point began the substep */
    vfloat height, recovery; /* the point's when the substep began, and how far it is to rise */
    rod_spring spring;
    /* Read only `in_crease`. The wall's force is part of the other's between substeps. */
    vvec3 wall_normal;
    vfloat wall_distance;
    rod_spring wall_spring;
} rod_touch;

/* The contact of the span after a point with the edges of one collider. */
typedef struct rod_span {
    vvec3 checked;    /* the point's proxy when spans were last known to be clear */
    vfloat room;      /* how far the span may go before it is checked again */
    vint pushes;      /* that the proxy has had in this check */
    uint32_t pending; /* the lanes that wait for a check */
    vint near;
    vvec3 normal, surface_move;
    vfloat along; /* the span, where it is nearest to the edge */
    vfloat level; /* the move along the normal, there, at which it meets the edge */
    vfloat standoff, height;
    rod_spring spring;
} rod_span;

/* Springs summed over colliders, times the mass. Unless some lane is pressed, nothing is set. */
typedef struct summed_springs {
    vint pressed;
    vsym3 stiffness;
    vvec3 load; /* the stiffness times the move at which they are slack */
} summed_springs;

/* What a solve works out for a point and the segment after it. */
typedef struct rod_stage {
    vvec3 alone; /* the move that the point would make alone */
    vvec3 chain; /* the move about which the step is linearised */
    vvec3 axis;
    vvec3 turn; /* first the joint's error; then the segment's own turn, before the rest adds: */
    vmat3 turn_by_move, turn_by_turn;
    vfloat stretch, length;
    vvec3 stretch_by_move, stretch_by_turn;
    summed_springs on_point, on_span;
    vfloat along; /* where the span's springs act */
} rod_stage;

/* What the iterative solver has applied in a substep's earlier passes. */
typedef struct rod_impulses {
    vvec3 stretch, bend;
} rod_impulses;

/* A block's rows in one array of the state. */
typedef struct stored_rows {
    const char *first;
    size_t size; /* of each */
} stored_rows;

typedef struct rod {
    const simulation *sim;
    const strand_block *block;
    size_t block_index, first_lane;
    int32_t substep;
    size_t count;              /* of points */
    size_t held;               /* the first points, which the input moves */
    bool pulled, blown;        /* whether any strand may have `pull`, or `air` */
    bool reshaped;             /* whether the rest shape of any changes in this frame */
    size_t first_point[LANES]; /* of each strand, in the hair */
    rod_head head;
    vvec3 base;                 /* the origin in solver space */
    vquat clamp_from, clamp_to; /* the last held segment at both ends of the frame */
    rod_point *points;
    const obstacle **obstacles; /* those that its block can reach */
    size_t obstacle_count;
    rod_touch *touches; /* `count` for each obstacle */
    rod_span *spans;    /* the same, or NULL unless spans collide */
    vint loose;         /* strands with a point inside a solid, which do not fight for the others */
    vint unpinned; /* strands that contact has pulled off a pin in this frame, and now only eases */
    vint torn;     /* strands that have let go in this frame, other than by being inside */
    vint let_go;   /* strands that have let go of a collider in this frame */
    stored_rows fetched[4]; /* see fetch.h */
    size_t fetched_count;
    union {
        void *workspace; /* lasts for one solve */
        rod_stage *stages;
        rod_impulses *impulses;
    };
} rod;

#define load_rod KERNEL(load_rod)
#define store_rod KERNEL(store_rod)
#define load_material KERNEL(load_material)
#define predict_rods KERNEL(predict_rods)
#define solve_rods KERNEL(solve_rods)
#define settle_rods KERNEL(settle_rods)
#define solve_iteratively KERNEL(solve_iteratively)
#define solve_directly KERNEL(solve_directly)
#define solve_pressed KERNEL(solve_pressed)
#define solve_chain KERNEL(solve_chain)
#define add_resting_loads KERNEL(add_resting_loads)
#define share_prediction KERNEL(share_prediction)
#define take_prediction KERNEL(take_prediction)
#define share_points KERNEL(share_points)
#define take_shared_moves KERNEL(take_shared_moves)
#define share_moves KERNEL(share_moves)
#define take_filtered_moves KERNEL(take_filtered_moves)

void load_rod(rod *rods);
void store_rod(rod *rods);
void load_material(rod *rods);

/* substep.c */
void predict_rods(rod *rods, int32_t substep);
void solve_rods(rod *rods);
void settle_rods(rod *rods);

/* Both turn the predicted moves and frames into ones that the rods can make, without contact. */
void solve_iteratively(rod *rods);
void solve_directly(rod *rods);

/* A pass over the chosen lanes, from the stages' `alone` and with their springs. The first is a
 * Newton step of the direct solver. The second takes the iterative solver's stretch out. */
void solve_pressed(rod *rods, vint lanes);
void solve_chain(rod *rods, vint lanes);

/* exchange.c */
void add_resting_loads(rod *rods);
void share_prediction(const rod *rods);
void take_prediction(rod *rods);
void share_points(const rod *rods);
void take_shared_moves(rod *rods);
void share_moves(const rod *rods);
void take_filtered_moves(rod *rods);

LANE_INLINE size_t first_free_segment(const rod *rods) {
    return rods->held > 0 ? rods->held - 1 : 0;
}

/* From a point to the next, as the substep began and as it ends. */
LANE_INLINE vvec3 segment_at_start(const rod_point *point) {
    return vvec3_sub(point[1].motion.position, point->motion.position);
}

LANE_INLINE vvec3 segment_at_end(const rod_point *point) {
    return vvec3_add(segment_at_start(point), vvec3_sub(point[1].move, point->move));
}

LANE_INLINE vfloat true_length(const rod_point *point) {
    return point->length + point->preload;
}

/* Whether the segment ends the substep beyond its `stretch_limit`. */
LANE_INLINE vint is_overstretched(const rod_point *point) {
    vvec3 segment = segment_at_end(point);
    vfloat squared = vvec3_dot(segment, segment);
    vfloat longest = true_length(point) + point->stretch_limit;
    vfloat shortest = true_length(point) - point->stretch_limit;
    return (squared > longest * longest) | (squared < shortest * vfloat_abs(shortest));
}

/* A linear step swings points along tangents, which lengthens segments a little. This draws the
 * next point back to `length` from this one. That stays out of its velocity, where it would feed a
 * whip. */
LANE_INLINE vvec3 move_at_length(const rod_point *point, vvec3 move, vvec3 next_solved,
                                 vfloat length) {
    vvec3 segment = vvec3_add(segment_at_start(point), vvec3_sub(next_solved, move));
    vfloat reached = vvec3_length(segment);
    vfloat excess = (reached - vfloat_abs(length)) / reached;
    return vvec3_sub_scaled(next_solved, segment, vfloat_where(excess > -1e3f, excess));
}

LANE_INLINE void set_moves(rod_point *point, vint lanes, vvec3 solved, vvec3 move) {
    point->solved = vvec3_select(lanes, solved, point->solved);
    point->move = vvec3_select(lanes, move, point->move);
}

/* Copies between a struct of lanes and the block's wider fields. */
LANE_INLINE void load_fields(void *lanes, size_t size, const void *stored, size_t first_lane) {
    for (size_t field = 0; field < size / sizeof(vfloat); field++) {
        memcpy((vfloat *)lanes + field, (const float *)stored + field * BLOCK_WIDTH + first_lane,
               sizeof(vfloat));
    }
}

LANE_INLINE void store_fields(const void *lanes, size_t size, void *stored, size_t first_lane) {
    for (size_t field = 0; field < size / sizeof(vfloat); field++) {
        memcpy((float *)stored + field * BLOCK_WIDTH + first_lane, (const vfloat *)lanes + field,
               sizeof(vfloat));
    }
}

/* The frame turned by a small rotation vector, and not yet normalised. */
LANE_INLINE vquat turned_by_half(vquat frame, vvec3 half_turn) {
    vvec3 vector = vquat_vector(frame);
    vvec3 change = vvec3_add_scaled(vvec3_cross(half_turn, vector), half_turn, frame.w);
    return (vquat){frame.x + change.x, frame.y + change.y, frame.z + change.z,
                   frame.w - vvec3_dot(half_turn, vector)};
}

/* Half the rotation, in scene axes, from where a joint would put a segment to where it is.
 *
 * The augmented Darboux vector compares the joint's whole quaternion with its rest. The plain one
 * ignores the scalar part, so a joint bent as far the opposite way round also counts as at rest. */
LANE_INLINE vvec3 half_joint_error(vquat before, vquat frame, vquat rest, bool augmented) {
    if (!augmented) {
        rest.w = vquat_dot(before, frame);
    }
    vquat relaxed = vquat_mul(before, rest);
    vvec3 a = vquat_vector(frame);
    vvec3 b = vquat_vector(relaxed);
    vvec3 error =
        vvec3_add(vvec3_sub_scaled(vvec3_scale(a, relaxed.w), b, frame.w), vvec3_cross(b, a));
    vfloat sign = vquat_dot(frame, relaxed);
    return (vvec3){vfloat_times_sign(error.x, sign), vfloat_times_sign(error.y, sign),
                   vfloat_times_sign(error.z, sign)};
}

/* Changes the velocity as though the point had always had it. BDF2 extrapolates from the past, and
 * would answer a change to the present alone with a bounce. */
LANE_INLINE void boost(rod_motion *motion, vint where, vvec3 change) {
    motion->velocity = vvec3_select(where, vvec3_add(motion->velocity, change), motion->velocity);
    motion->trend = vvec3_select(where, vvec3_add(motion->trend, change), motion->trend);
    motion->earlier_velocity =
        vvec3_select(where, vvec3_add(motion->earlier_velocity, change), motion->earlier_velocity);
}

/* Moves a point after the solve. */
LANE_INLINE void nudge(const rod *rods, rod_point *point, vint where, vvec3 push) {
    point->move = vvec3_select(where, vvec3_add(point->move, push), point->move);
    boost(&point->motion, where, vvec3_scale(push, vfloat_all(1 / rods->sim->settings.solver.h)));
}

#endif
