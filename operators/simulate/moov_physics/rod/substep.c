/* A substep predicts where inertia takes each point and frame, has a solver make a rod of that,
 * and resolves contacts. The iterative solver integrates by backward Euler. The direct one takes
 * steps long enough for that to damp the swing, and uses BDF2. */
#include "rod.h"

/* Halves a predicted turn of 0.2 radians. */
#define SPIN_DISTRUST 100.0f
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
            point->solved = vvec3_select(pinned, point->move, point->solved);
        }
        vvec3 trend = vvec3_scale(point->solved, rate);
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

/* ---- Blocks ---------------------------------------------------------------------------------- */

static size_t rod_size(const simulation *sim, size_t point_count) {
    return point_count * (sizeof(rod_point) + sim->obstacle_count * sizeof(rod_touch));
}

static size_t workspace_size(const simulation *sim, size_t point_count) {
    return point_count * (sim->settings.solver.direct ? sizeof(rod_stage) : sizeof(rod_impulses));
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
    load_rod(rods);
    load_material(rods);
    load_touches(rods);
}

static void end_rods(rod *rods) {
    store_touches(rods);
    store_rod(rods);
}

/* One vector of strands at a time takes all its substeps, while it sits in the cache. */
static void advance(const simulation *sim, size_t block, int32_t substeps, void *memory,
                    void *workspace) {
    for (size_t first_lane = 0; first_lane < BLOCK_WIDTH; first_lane += LANES) {
        rod rods;
        begin_rods(sim, block, first_lane, memory, &rods);
        rods.workspace = workspace;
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

static void solve(void *memory, void *workspace, int32_t substep) {
    for (rod *rods = memory; rods < (rod *)memory + RODS_PER_BLOCK; rods++) {
        rods->workspace = workspace;
        solve_rods(rods, substep);
        share_points(rods);
    }
}

static void settle(void *memory, int32_t substep) {
    for (rod *rods = memory; rods < (rod *)memory + RODS_PER_BLOCK; rods++) {
        take_shared_moves(rods);
        settle_rods(rods, substep);
    }
}

static void end(void *memory) {
    for (rod *rods = memory; rods < (rod *)memory + RODS_PER_BLOCK; rods++) {
        share_points(rods);
        end_rods(rods);
    }
}

const rod_kernels KERNEL(rod_kernels) = {memory_size, workspace_size, advance, begin,
                                         solve,       settle,         end};
