/* A substep predicts where inertia takes each point and frame, has a solver make a rod of that,
 * and resolves contacts. The iterative solver integrates by backward Euler. The direct one takes
 * steps long enough for that to damp the swing, and uses BDF2. */
#include "rod.h"

/* Halves a predicted turn of 0.2 radians. */
#define SPIN_DISTRUST 100.0f
#define DENT_STRAIN 0.03f
#define TANGLED_POINTS 6
#define RODS_PER_BLOCK (BLOCK_WIDTH / LANES)

_Static_assert(BLOCK_WIDTH == MAX_LANES, "a block is whole vectors at every width");

static float time_after(const rod *rods, int32_t substep) {
    return (float)(substep + 1) / (float)rods->sim->settings.solver.substeps;
}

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
static void predict_frames(rod *rods) {
    bool direct = rods->sim->settings.solver.direct;
    for (size_t j = first_free_segment(rods); j + 1 < rods->count; j++) {
        rod_point *point = &rods->points[j];
        vquat frame = point->motion.frame;
        vquat spin = vquat_sub(frame, point->motion.earlier_frame);
        if (direct) {
            spin = vquat_scale(spin, 1 / (1 + vquat_dot(spin, spin) * SPIN_DISTRUST));
        }
        point->motion.frame = vquat_normalize(vquat_add(frame, spin));
        point->motion.earlier_frame = frame;
        point->rest = vquat_add(point->rest, point->rest_change);
        point->length += point->length_change;
    }
}

LANE_INLINE void predict_moves(rod *rods, bool bdf2) {
    vfloat third = vfloat_all(1.0f / 3);
    vfloat third_of_h = third * rods->sim->settings.solver.h;
    for (size_t i = rods->held; i < rods->count; i++) {
        rod_point *point = &rods->points[i];
        rod_motion *motion = &point->motion;
        vvec3 velocity = motion->velocity;
        vvec3 move = point->fall;
        if (bdf2) {
            velocity =
                vvec3_add_scaled(velocity, vvec3_sub(velocity, motion->earlier_velocity), third);
            move = vvec3_add_scaled(move, motion->trend, third_of_h);
        }
        point->move = vvec3_add_scaled(move, velocity, point->coast);
        motion->earlier_velocity = motion->velocity;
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

static void predict(rod *rods, float time) {
    const solver_settings *solver = &rods->sim->settings.solver;
    follow_input(rods, time);
    predict_frames(rods);
    if (solver->direct) {
        predict_moves(rods, true);
    } else {
        predict_moves(rods, false);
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

static void solve_rods(rod *rods, int32_t substep) {
    const solver_settings *solver = &rods->sim->settings.solver;
    vfloat rate = vfloat_all(1 / solver->h);
    float time = time_after(rods, substep);
    predict(rods, time);
    if (!solver->direct) {
        solve_iteratively(rods);
        for (size_t i = rods->held; i < rods->count; i++) {
            rods->points[i].motion.velocity = vvec3_scale(rods->points[i].move, rate);
        }
        return;
    }
    if (rods->held < rods->count) {
        foresee_contacts(rods, substep);
        solve_directly(rods);
    }
    for (size_t i = rods->held; i < rods->count; i++) {
        rod_point *point = &rods->points[i];
        if (rods->pulled) {
            vint pinned = point->inverse_mass == 0;
            point->move = vvec3_select(pinned, move_to_goal(point, time), point->move);
            rods->stages[i].solved = vvec3_select(pinned, point->move, rods->stages[i].solved);
        }
        vvec3 trend = vvec3_scale(rods->stages[i].solved, rate);
        point->motion.velocity =
            vvec3_add_scaled(trend, vvec3_sub(trend, point->motion.trend), vfloat_all(0.5f));
        point->motion.trend = trend;
    }
}

static void settle_rods(rod *rods, int32_t substep) {
    float limit = rods->sim->settings.solver.velocity_limit;
    resolve_contacts(rods, substep);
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

static size_t slot_in(const rod *rods, size_t point) {
    return (size_t)slot_of(rods->block, rods->first_lane, point);
}

static void share_points(const rod *rods) {
    shared_points shared = rods->sim->shared;
    for (size_t i = 0; i < rods->count; i++) {
        const rod_point *point = &rods->points[i];
        vvec3 start = vvec3_add(rods->base, point->motion.position);
        store_quads(shared.start + slot_in(rods, i), start,
                    vfloat_all(i == 0                 ? ROOT_END
                               : i + 1 == rods->count ? TIP_END
                                                      : 0));
        store_quads(shared.move + slot_in(rods, i), point->move, point->inverse_mass);
    }
}

/* Returns the lanes in which more points were pushed than a few crossings explain. */
static vint take_shared_moves(rod *rods) {
    vint pushed = {0};
    for (size_t i = rods->held; i < rods->count; i++) {
        rod_point *point = &rods->points[i];
        vvec3 move = load_quads(rods->sim->shared.move + slot_in(rods, i));
        vvec3 push = vvec3_sub(move, point->move);
        vint moved = vvec3_dot(push, push) > 0;
        nudge(rods, point, moved, push);
        pushed -= moved;
    }
    return pushed > TANGLED_POINTS;
}

/* Other strands push single points, and the next solve would undo that with the whole rod's force.
 * In a tangle the two would wind each other up, so a dent may change a length only so much. */
static void limit_dents(rod *rods, vint tangled) {
    for (size_t j = first_free_segment(rods); j + 1 < rods->count; j++) {
        rod_point *point = &rods->points[j];
        vvec3 segment = vvec3_add(vvec3_sub(point[1].motion.position, point->motion.position),
                                  vvec3_sub(point[1].move, point->move));
        vfloat share = (point->length + point->motion.stretch) / vvec3_length(segment);
        vfloat change = vfloat_min(vfloat_max(vfloat_all(1), share * (1 - DENT_STRAIN)),
                                   share * (1 + DENT_STRAIN)) -
                        1;
        vint dented =
            tangled & (change != 0) & (vfloat_abs(change) < 1e3f) & (point[1].inverse_mass > 0);
        point[1].move =
            vvec3_select(dented, vvec3_add_scaled(point[1].move, segment, change), point[1].move);
    }
}

/* ---- Blocks ---------------------------------------------------------------------------------- */

static size_t rod_size(const simulation *sim, size_t point_count) {
    size_t solver = sim->settings.solver.direct ? sizeof(rod_stage) : sizeof(rod_impulses);
    return point_count * (sizeof(rod_point) + solver + sim->obstacle_count * sizeof(rod_touch));
}

static size_t memory_size(const simulation *sim, size_t point_count) {
    return RODS_PER_BLOCK * (sizeof(rod) + rod_size(sim, point_count));
}

static void begin_rods(const simulation *sim, size_t block, size_t first_lane, void *arrays,
                       rod *rods) {
    size_t count = (size_t)sim->layout.blocks[block].point_count;
    size_t held = sim->settings.material.root_count;
    *rods = (rod){.sim = sim,
                  .block = &sim->layout.blocks[block],
                  .block_index = block,
                  .first_lane = first_lane,
                  .count = count,
                  .held = held < count ? held : count,
                  .points = arrays};
    rods->touches = (rod_touch *)(rods->points + count);
    rods->stages = (rod_stage *)(rods->touches + count * sim->obstacle_count);
    load_rod(rods);
    load_material(rods);
    load_touches(rods);
}

static void end_rods(rod *rods) {
    store_touches(rods);
    store_rod(rods);
}

/* One vector of strands at a time takes all its substeps, while it sits in the cache. */
static void advance(const simulation *sim, size_t block, int32_t substeps, void *memory) {
    for (size_t first_lane = 0; first_lane < BLOCK_WIDTH; first_lane += LANES) {
        rod rods;
        begin_rods(sim, block, first_lane, memory, &rods);
        for (int32_t substep = 0; substep < substeps; substep++) {
            solve_rods(&rods, substep);
            settle_rods(&rods, substep);
        }
        end_rods(&rods);
    }
}

static void begin(const simulation *sim, size_t block, void *memory) {
    rod *rods = memory;
    char *arrays = (char *)(rods + RODS_PER_BLOCK);
    size_t size = rod_size(sim, (size_t)sim->layout.blocks[block].point_count);
    for (size_t i = 0; i < RODS_PER_BLOCK; i++) {
        begin_rods(sim, block, i * LANES, arrays + i * size, &rods[i]);
    }
}

static void solve(void *memory, int32_t substep) {
    for (rod *rods = memory; rods < (rod *)memory + RODS_PER_BLOCK; rods++) {
        solve_rods(rods, substep);
        share_points(rods);
    }
}

static void settle(void *memory, int32_t substep) {
    for (rod *rods = memory; rods < (rod *)memory + RODS_PER_BLOCK; rods++) {
        vint tangled = take_shared_moves(rods);
        if (rods->sim->settings.solver.direct && vint_any(tangled)) {
            limit_dents(rods, tangled);
        }
        settle_rods(rods, substep);
    }
}

static void end(void *memory) {
    for (rod *rods = memory; rods < (rod *)memory + RODS_PER_BLOCK; rods++) {
        share_points(rods);
        end_rods(rods);
    }
}

const rod_kernels KERNEL(rod_kernels) = {memory_size, advance, begin, solve, settle, end};
