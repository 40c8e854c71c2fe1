/* A substep predicts where inertia takes each point and frame, has a solver make a rod of that,
 * and resolves contacts. The iterative solver integrates by backward Euler. The direct one takes
 * steps long enough for that to damp the swing, and uses BDF2. */
#include "touches.h"

/* Halves a predicted turn of 0.2 radians. */
#define SPIN_DISTRUST 100.0f
/* The most solves in a substep, where contacts change so that the first leaves points sunken. */
#define CONTACT_PASSES 4
#define REFINEMENT 4
#define MOST_REFINED_SUBSTEPS 1000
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

/* Drag on the points never slows a twist, which the iterative solver's heavy frames would keep up.
 */
LANE_INLINE vquat with_twist_dragged(vquat spin, vquat frame, vfloat lost) {
    vquat twist = {frame.y, -frame.x, frame.w, -frame.z};
    return vquat_sub(spin, vquat_scale(twist, vquat_dot(spin, twist) * lost));
}

/* The direct solver linearises about the predicted frames. A large turn is more often a blow than
 * a steady spin, and extrapolating it would put them far off. */
static void predict_frames(rod *rods) {
    bool direct = rods->sim->settings.solver.direct;
    float rate = 1 / rods->sim->settings.solver.step;
    for (size_t j = first_free_segment(rods); j + 1 < rods->count; j++) {
        rod_point *point = &rods->points[j];
        vquat frame = point->motion.frame;
        vquat spin = vquat_sub(frame, point->motion.earlier_frame);
        if (direct) {
            spin = vquat_scale(spin, 1 / (1 + vquat_dot(spin, spin) * SPIN_DISTRUST));
        } else {
            spin = with_twist_dragged(spin, frame, 1 - point[1].coast * rate);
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
        vvec3 move = move_to_goal(point, time_after(rods, rods->substep));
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

/* An active-set method: each pass has the springs that the last one found pressed. */
static void solve_in_passes(rod *rods, void (*solve)(rod *, vint), int32_t least, vint lanes) {
    for (int32_t pass = 1; vint_any(lanes); pass++) {
        choose_springs(rods, lanes);
        solve(rods, lanes);
        vint unpinned = hold_pins(rods, lanes) & ~rods->unpinned;
        rods->unpinned |= unpinned;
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

static void step_iteratively(rod *rods) {
    bool colliding = rods->obstacle_count > 0;
    solve_iteratively(rods);
    for (size_t i = first_free_segment(rods); i < rods->count; i++) {
        rods->points[i].solved = rods->points[i].move;
    }
    vint stretched = {0};
    if (colliding) {
        keep_moves_alone(rods);
        follow_surfaces(rods);
        stretched = press_points(rods);
    }
    stretched |= overstretched(rods);
    for (size_t i = rods->held; colliding && i < rods->count; i++) {
        rod_point *point = &rods->points[i];
        point->solved = vvec3_select(
            stretched,
            vvec3_scale(point->motion.velocity, vfloat_all(rods->sim->settings.solver.h)),
            point->move);
    }
    if (colliding) {
        keep_pressing_forces(rods, ~stretched);
        follow_moves(rods, ~stretched);
    } else if (vint_any(stretched)) {
        keep_moves_alone(rods);
    }
    solve_in_passes(rods, solve_chain, 1, stretched);
    vfloat rate = vfloat_all(1 / rods->sim->settings.solver.h);
    for (size_t i = rods->held; i < rods->count; i++) {
        rods->points[i].motion.velocity = vvec3_scale(rods->points[i].solved, rate);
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
        follow_surfaces(rods);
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

static void solve_rods(rod *rods, int32_t substep) {
    rods->substep = substep;
    predict(rods, time_after(rods, substep));
    if (rods->held < rods->count) {
        (rods->sim->settings.solver.direct ? step_directly : step_iteratively)(rods);
    }
}

static void settle_rods(rod *rods) {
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

/* ---- Blocks ---------------------------------------------------------------------------------- */

static size_t count_obstacles(const simulation *sim, size_t block) {
    size_t count = 0;
    for (size_t k = 0; k < sim->obstacle_count; k++) {
        count += sim->obstacles[k].reached_by[block];
    }
    return count;
}

/* Its points, touches and spans, and its list of obstacles in whole vectors. */
static size_t rod_size(const simulation *sim, size_t block) {
    size_t obstacles = count_obstacles(sim, block);
    size_t contact = sizeof(rod_touch) + (sim->settings.meshes.segments ? sizeof(rod_span) : 0);
    return (size_t)sim->layout.blocks[block].point_count *
               (sizeof(rod_point) + obstacles * contact) +
           (obstacles * sizeof(void *) / MANE_ALIGNMENT + 1) * MANE_ALIGNMENT;
}

static size_t workspace_size(size_t point_count) {
    return point_count * sizeof(rod_stage);
}

static size_t memory_size(const simulation *sim, size_t block) {
    return RODS_PER_BLOCK * (sizeof(rod) + rod_size(sim, block));
}

static void lay_out_contacts(rod *rods) {
    const simulation *sim = rods->sim;
    size_t contacts = rods->count * count_obstacles(sim, rods->block_index);
    rods->touches = (rod_touch *)(rods->points + rods->count);
    rod_span *spans = (rod_span *)(rods->touches + contacts);
    rods->spans = sim->settings.meshes.segments && contacts > 0 ? spans : NULL;
    rods->obstacles = (const obstacle **)(rods->spans ? spans + contacts : spans);
    for (size_t k = 0; k < sim->obstacle_count; k++) {
        if (sim->obstacles[k].reached_by[rods->block_index]) {
            rods->obstacles[rods->obstacle_count++] = &sim->obstacles[k];
        }
    }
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
    lay_out_contacts(rods);
    load_rod(rods);
    load_material(rods);
    load_touches(rods);
}

static void end_rods(rod *rods) {
    store_touches(rods);
    store_rod(rods);
}

static void begin(const simulation *sim, size_t block, void *memory) {
    rod *rods = memory;
    char *arrays = (char *)(rods + RODS_PER_BLOCK);
    for (size_t i = 0; i < RODS_PER_BLOCK; i++) {
        begin_rods(sim, block, i * LANES, arrays + i * rod_size(sim, block), &rods[i]);
    }
}

/* With `until_torn` it gives up, and returns false, as soon as a strand lets go. */
static bool run_rods(rod *rods, int32_t substeps, bool until_torn, void *workspace) {
    rods->workspace = workspace;
    for (int32_t substep = 0; substep < substeps; substep++) {
        solve_rods(rods, substep);
        if (rods->obstacle_count > 0) {
            escape(rods);
        }
        settle_rods(rods);
        if (until_torn && vint_any(rods->torn)) {
            return false;
        }
    }
    return true;
}

/* Hair that is dragged over an edge by more than a segment in a substep outruns its springs, and
 * lets go. Its block then takes the frame again, in finer substeps. */
static void advance_with_spans(const simulation *sim, size_t block, void *memory, void *workspace) {
    simulation finer = *sim;
    solver_settings *solver = &finer.settings.solver;
    rod *rods = memory;
    for (size_t done = 0; done < RODS_PER_BLOCK;) {
        bool may_refine = solver->substeps * REFINEMENT <= MOST_REFINED_SUBSTEPS;
        begin(&finer, block, memory);
        for (done = 0; done < RODS_PER_BLOCK; done++) {
            if (!run_rods(&rods[done], solver->substeps, may_refine, workspace)) {
                set_substeps(solver, solver->direct, solver->substeps * REFINEMENT);
                break;
            }
        }
    }
    for (size_t i = 0; i < RODS_PER_BLOCK; i++) {
        end_rods(&rods[i]);
    }
}

/* One vector of strands at a time takes all its substeps, while it sits in the cache. */
static void advance(const simulation *sim, size_t block, int32_t substeps, void *memory,
                    void *workspace) {
    if (sim->settings.meshes.segments && substeps > 0) {
        advance_with_spans(sim, block, memory, workspace);
        return;
    }
    for (size_t first_lane = 0; first_lane < BLOCK_WIDTH; first_lane += LANES) {
        rod rods;
        begin_rods(sim, block, first_lane, memory, &rods);
        run_rods(&rods, substeps, false, workspace);
        end_rods(&rods);
    }
}

static void solve(void *memory, void *workspace, int32_t substep) {
    for (rod *rods = memory; rods < (rod *)memory + RODS_PER_BLOCK; rods++) {
        rods->workspace = workspace;
        solve_rods(rods, substep);
        share_points(rods);
    }
}

static void collide(void *memory) {
    for (rod *rods = memory; rods < (rod *)memory + RODS_PER_BLOCK; rods++) {
        take_shared_moves(rods);
        follow_moves(rods, vint_all(-1));
        if (rods->obstacle_count > 0) {
            escape(rods);
        }
        if (rods->sim->settings.hair_contact.prevent_crossing) {
            share_moves(rods);
        }
    }
}

static void settle(void *memory) {
    for (rod *rods = memory; rods < (rod *)memory + RODS_PER_BLOCK; rods++) {
        if (rods->sim->settings.hair_contact.prevent_crossing) {
            take_filtered_moves(rods);
        }
        settle_rods(rods);
    }
}

static void end(void *memory) {
    for (rod *rods = memory; rods < (rod *)memory + RODS_PER_BLOCK; rods++) {
        share_points(rods);
        end_rods(rods);
    }
}

const rod_kernels KERNEL(rod_kernels) = {memory_size, workspace_size, advance, begin,
                                         solve,       collide,        settle,  end};
