/* A substep predicts where inertia takes each point and frame, has a solver make a rod of that,
 * and resolves contacts. The iterative solver integrates by backward Euler. The direct one takes
 * steps long enough for that to damp the swing, and uses BDF2. */
#include "touches.h"

/* Halves a predicted turn of 0.2 radians. */
#define SPIN_DISTRUST 100.0f
/* The most solves in a substep, where contacts change so that the first leaves points sunken. */
#define CONTACT_PASSES 4

LANE_INLINE vvec3 move_to_goal(const rod_point *point, float time) {
    return vvec3_add_scaled(vvec3_sub(point->goal, point->motion.position), point->goal_move,
                            vfloat_all(time));
}

/* What scales a vector to at most the length `limit`. */
LANE_INLINE vfloat share_within(vvec3 v, float limit) {
    return vfloat_min(limit / vvec3_length(v), vfloat_all(1));
}

static void follow_input(rod *rods, float time) {
    for (size_t i = 0; i < rods->held; i++) {
        rods->points[i].move = move_to_goal(&rods->points[i], time);
    }
    if (rods->held >= 2) {
        rod_motion *clamp = &rods->points[rods->held - 2].motion;
        clamp->frame = vquat_nlerp(rods->clamp_from, rods->clamp_to, vfloat_all(time));
    }
}

/* The direct solver linearises about the predicted frames. A large turn is more often a blow than
 * a steady spin, and extrapolating it would put them far off. */
LANE_INLINE void predict_frame(rod_point *point, bool direct, bool reshaped) {
    vquat frame = point->motion.frame;
    vquat spin = vquat_sub(frame, point->motion.earlier_frame);
    if (direct) {
        spin = vquat_scale(spin, 1 / (1 + vquat_dot(spin, spin) * SPIN_DISTRUST));
    }
    point->motion.frame = vquat_normalize(vquat_add(frame, spin));
    point->motion.earlier_frame = frame;
    if (reshaped) {
        point->rest = vquat_add(point->rest, point->rest_change);
        point->length += point->length_change;
    }
}

LANE_INLINE void predict_move(rod_point *point, float h, bool bdf2) {
    vfloat third = vfloat_all(1.0f / 3);
    rod_motion *motion = &point->motion;
    vvec3 velocity = motion->velocity;
    vvec3 move = point->fall;
    if (bdf2) {
        velocity = vvec3_add_scaled(velocity, vvec3_sub(velocity, motion->earlier_velocity), third);
        move = vvec3_add_scaled(move, motion->trend, third * h);
    }
    point->move = vvec3_add_scaled(move, velocity, point->coast);
    motion->earlier_velocity = motion->velocity;
}

/* In one loop, so that the moves' loads overlap the frames' divisions. */
LANE_INLINE void predict_points(rod *rods, bool direct) {
    float h = rods->sim->settings.solver.h;
    bool reshaped = rods->reshaped;
    if (rods->held == 0) {
        predict_move(rods->points, h, direct);
    }
    rod_point *last = &rods->points[rods->count - 1];
    for (rod_point *point = &rods->points[first_free_segment(rods)]; point < last; point++) {
        predict_frame(point, direct, reshaped);
        predict_move(point + 1, h, direct);
    }
}

/* Air drags a strand sideways, and slides along it. */
static void add_air_drag(rod *rods) {
    for (size_t i = rods->held; i < rods->count; i++) {
        rod_point *point = &rods->points[i];
        vvec3 axis = vquat_z_axis(point[i > 0 ? -1 : 0].motion.frame);
        vvec3 wind = vvec3_sub(point->air, point->motion.velocity);
        wind = vvec3_sub_scaled(wind, axis, vvec3_dot(axis, wind));
        point->move = vvec3_add_scaled(point->move, wind, point->air_grip * point->coast);
    }
}

void predict_rods(rod *rods, int32_t substep) {
    const solver_settings *solver = &rods->sim->settings.solver;
    rods->substep = substep;
    float time = time_of(rods, false);
    follow_input(rods, time);
    if (solver->direct) {
        predict_points(rods, true);
    } else {
        predict_points(rods, false);
    }
    if (rods->sim->shared.load) {
        add_resting_loads(rods);
    }
    if (rods->blown) {
        add_air_drag(rods);
    }
    for (size_t i = rods->held; solver->velocity_limit > 0 && i < rods->count; i++) {
        vvec3 *move = &rods->points[i].move;
        *move = vvec3_scale(*move, share_within(*move, solver->velocity_limit * solver->h));
    }
    for (size_t i = rods->held; rods->pulled && i < rods->count; i++) {
        rod_point *point = &rods->points[i];
        point->move = vvec3_lerp(point->move, move_to_goal(point, time), point->pull);
    }
}

static void keep_moves_alone(rod *rods) {
    for (size_t i = rods->held; i < rods->count; i++) {
        rods->stages[i].alone = rods->points[i].move;
    }
}

/* A pin is only a heavy point to the solve. Returns the strands that were pulled off theirs. */
static vint hold_pins(rod *rods, vint lanes) {
    vint pulled_off = {0};
    for (size_t i = rods->held; rods->pulled && i < rods->count; i++) {
        rod_point *point = &rods->points[i];
        vint pinned = lanes & (point->inverse_mass == 0);
        vvec3 move = move_to_goal(point, time_of(rods, false));
        vvec3 miss = vvec3_sub(point->solved, move);
        vfloat limit = point[-(i > 0)].stretch_limit;
        pulled_off |= pinned & (vvec3_dot(miss, miss) > limit * limit);
        set_moves(point, pinned, move, move);
    }
    return pulled_off;
}

static void normalise_frames(rod *rods, vint lanes) {
    for (size_t j = first_free_segment(rods); j + 1 < rods->count; j++) {
        vquat *frame = &rods->points[j].motion.frame;
        *frame = vquat_select(lanes, vquat_normalize(*frame), *frame);
    }
}

static vint pressed_strands(const rod *rods) {
    vint lanes = {0};
    for (size_t i = first_free_segment(rods); i < rods->count; i++) {
        lanes |= rods->stages[i].on_point.pressed | rods->stages[i].on_span.pressed;
    }
    return lanes;
}

/* An active-set method: each pass has the springs that the last one found pressed. */
static void solve_in_passes(rod *rods, void (*solve)(rod *, vint), int32_t least, vint lanes) {
    for (int32_t pass = 1; vint_any(lanes); pass++) {
        choose_springs(rods, lanes);
        solve(rods, lanes);
        vint unpinned = hold_pins(rods, lanes) & ~rods->unpinned;
        rods->unpinned |= unpinned;
        if (vint_any(unpinned)) {
            rods->torn |= unpinned & pressed_strands(rods);
        }
        vint levered = measure_forces(rods, lanes);
        follow_moves(rods, lanes);
        if (pass >= least) {
            lanes &= pass < CONTACT_PASSES ? levered | unpinned | sunken_strands(rods) : (vint){0};
        }
        if (vint_any(lanes)) {
            normalise_frames(rods, lanes);
        }
    }
}

/* Takes the moves as final, and returns the strands that they overstretch. */
static vint accept_moves(rod *rods) {
    vfloat rate = vfloat_all(1 / rods->sim->settings.solver.h);
    vint stretched = {0};
    for (size_t i = rods->held; i < rods->count; i++) {
        rod_point *point = &rods->points[i];
        point->motion.velocity = vvec3_scale(point->move, rate);
        if (i > 0) {
            stretched |= is_overstretched(point - 1);
        }
    }
    return stretched;
}

/* Solves the chosen strands again, whole. Their points are expected to move as they last did. */
static void take_stretch_out(rod *rods, vint lanes) {
    vfloat h = vfloat_all(rods->sim->settings.solver.h);
    if (rods->obstacle_count == 0) {
        keep_moves_alone(rods);
    }
    for (size_t i = first_free_segment(rods); i < rods->count; i++) {
        rod_point *point = &rods->points[i];
        bool guessed = i >= rods->held && rods->obstacle_count > 0;
        point->solved = guessed ? vvec3_scale(point->motion.earlier_velocity, h) : point->move;
    }
    solve_in_passes(rods, solve_chain, 1, lanes);
    for (size_t i = rods->held; i < rods->count; i++) {
        rod_motion *motion = &rods->points[i].motion;
        motion->velocity =
            vvec3_select(lanes, vvec3_scale(rods->points[i].solved, 1 / h), motion->velocity);
    }
}

static void step_iteratively(rod *rods) {
    bool colliding = rods->obstacle_count > 0;
    solve_iteratively(rods);
    vint unsolved = {0};
    if (colliding) {
        keep_moves_alone(rods);
        follow_surfaces(rods, false);
        unsolved = press_points(rods);
    }
    unsolved |= accept_moves(rods);
    if (colliding) {
        keep_pressing(rods, ~unsolved);
    }
    if (vint_any(unsolved)) {
        take_stretch_out(rods, unsolved);
    }
}

/* The moves that the last two substeps foretell, which are nearer the truth than free fall. */
static void expect_moves(rod *rods) {
    vfloat h = vfloat_all(rods->sim->settings.solver.h);
    for (size_t i = first_free_segment(rods); i < rods->count; i++) {
        rod_point *point = &rods->points[i];
        vvec3 trend = vvec3_lerp(point->motion.trend, point->motion.velocity, vfloat_all(2));
        point->solved = i < rods->held ? point->move : vvec3_scale(trend, h);
    }
}

static void step_directly(rod *rods) {
    const solver_settings *solver = &rods->sim->settings.solver;
    if (rods->obstacle_count == 0 && solver->iterations == 1) {
        solve_directly(rods);
        hold_pins(rods, vint_all(-1));
    } else {
        keep_moves_alone(rods);
        expect_moves(rods);
        follow_surfaces(rods, true);
        solve_in_passes(rods, solve_pressed, solver->iterations, vint_all(-1));
    }
    vfloat rate = vfloat_all(1 / solver->h);
    for (size_t i = rods->held; i < rods->count; i++) {
        rod_point *point = &rods->points[i];
        vvec3 trend = vvec3_scale(point->solved, rate);
        point->motion.velocity =
            vvec3_add_scaled(trend, vvec3_sub(trend, point->motion.trend), vfloat_all(0.5f));
        point->motion.trend = trend;
    }
}

void solve_rods(rod *rods) {
    if (rods->held < rods->count) {
        (rods->sim->settings.solver.direct ? step_directly : step_iteratively)(rods);
        note_jams(rods);
        restrain_jams(rods);
    }
}

void settle_rods(rod *rods) {
    float limit = rods->sim->settings.solver.velocity_limit;
    if (rods->obstacle_count > 0) {
        finish_contacts(rods);
    }
    for (size_t i = 0; i < rods->count; i++) {
        rod_point *point = &rods->points[i];
        point->motion.position = vvec3_add(point->motion.position, point->move);
    }
    for (size_t i = rods->held; limit > 0 && i < rods->count; i++) {
        rod_motion *motion = &rods->points[i].motion;
        vfloat share = share_within(motion->velocity, limit);
        boost(motion, share < 1, vvec3_scale(motion->velocity, share - 1));
    }
}
