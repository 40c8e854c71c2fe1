/* One step: gathers the frame's inputs, and carries the state through it. */
#include "simulation.h"

#include "hand.h"
#include "motion/cuts.h"
#include "pairs/coupling.h"
#include "released.h"
#include "rod/kernels.h"
#include "solver_choice.h"

typedef struct block_job {
    const simulation *sim;
    const rod_kernels *kernels;
    int32_t substeps;
    char *memory;
    size_t memory_size, workspace_size; /* for each thread, one after the other */
} block_job;

bool check_same_strands(mane_call *call, const mane_value *state, const curves_view *hair) {
    const mane_array *offsets = mane_get(call, state, MANE_WHOLE, "offsets");
    const char *advice = "a simulation needs the same strands throughout, so fix their number "
                         "upstream or set start_frame after the change";
    if (offsets->count != hair->curve_count + 1) {
        return mane_fail(call, "the hair has %zu strands at frame %g, but began with %zu; %s",
                         hair->curve_count, mane_frame(call), offsets->count - 1, advice);
    }
    const int32_t *first = offsets->data;
    for (size_t i = 0; first != hair->offsets && i < hair->curve_count; i++) {
        if (first[i + 1] != hair->offsets[i + 1]) {
            return mane_fail(call, "strand %zu has %zu points at frame %g, but began with %d; %s",
                             i, curve_point_count(hair, i), mane_frame(call),
                             first[i + 1] - first[i], advice);
        }
    }
    return true;
}

static bool gather_forces(simulation *sim) {
    mane_call *call = sim->call;
    sim->force_count = mane_input_count(call, "forces");
    sim->forces = mane_scratch(call, sim->force_count, sizeof *sim->forces);
    for (size_t link = 0; sim->forces && link < sim->force_count; link++) {
        const mane_value *value = mane_input_link(call, "forces", link);
        sim->forces[link] = (force_field){
            value, mane_interface_of(call, value, MANE_FORCE_INTERFACE, MANE_FORCE_REVISION)};
    }
    return sim->forces != NULL;
}

static bool add_arrays(simulation *sim, const mane_value *before, mane_value *state) {
    mane_call *call = sim->call;
    const mane_array *offsets =
        mane_get(call, before ? before : sim->hair.value, MANE_WHOLE, "offsets");
    if (!mane_share(call, state, MANE_WHOLE, "offsets", offsets) ||
        !(before ? share_layout(call, state, before) : add_layout(call, state, &sim->hair))) {
        return false;
    }
    sim->layout = view_layout(call, state);
    if (before) {
        sim->heads_before = array_data(call, before, MANE_WHOLE, "heads");
        sim->motion_before = array_data(call, before, MANE_WHOLE, "motion");
    }
    sim->heads = mane_add(call, state, MANE_WHOLE, "heads", MANE_F32,
                          sizeof(stored_head) / sizeof(float), sim->layout.block_count);
    sim->motion = mane_add(call, state, MANE_WHOLE, "motion", MANE_F32,
                           sizeof(stored_motion) / sizeof(float), sim->layout.row_count);
    size_t points = sim->hair.point_count;
    sim->result =
        (hair_result){add_vec3s(call, state, MANE_POINT, "P", points),
                      add_vec3s(call, state, MANE_POINT, "velocity", points),
                      add_floats(call, state, MANE_POINT, "strain", points),
                      add_ints(call, state, MANE_CURVE, "released", sim->hair.curve_count)};
    return !mane_stopped(call);
}

/* A strand of one point is no rod, and goes where the input does. */
static void move_lone_points(const simulation *sim) {
    for (size_t curve = 0; curve < sim->hair.curve_count; curve++) {
        sim->result.released[curve] = 0;
        if (curve_point_count(&sim->hair, curve) == 1) {
            int32_t point = sim->hair.offsets[curve];
            vec3 move = vec3_sub(sim->hair.P[point], sim->hair_before.P[point]);
            sim->result.P[point] = sim->hair.P[point];
            sim->result.velocity[point] =
                vec3_scale(move, sim->teleported ? 0 : (float)sim->call->scene->fps);
            sim->result.strain[point] = 0;
        }
    }
}

static void advance_blocks(void *user, size_t begin, size_t end, uint32_t thread) {
    const block_job *job = user;
    char *memory = job->memory + thread * (job->memory_size + job->workspace_size);
    for (size_t block = begin; block < end; block++) {
        job->kernels->advance(job->sim, block, job->substeps, memory, memory + job->memory_size);
    }
}

/* Without frames to go through, the state is only put at rest on the input. */
static bool advance_apart(simulation *sim, int32_t frames) {
    block_job job = {sim, &PICK_KERNEL(sim->call, rod_kernels),
                     .substeps = frames > 0 ? sim->settings.solver.substeps : 0};
    for (size_t block = 0; block < sim->layout.block_count; block++) {
        size_t size = job.kernels->memory_size(sim, block);
        job.memory_size = size > job.memory_size ? size : job.memory_size;
    }
    job.workspace_size = job.kernels->workspace_size(sim->layout.longest);
    job.memory =
        mane_scratch(sim->call, sim->call->thread_count, job.memory_size + job.workspace_size);
    for (int32_t frame = 0; frame == 0 || frame < frames; frame++) {
        if (!job.memory ||
            !mane_parallel_for(sim->call, sim->layout.block_count, 1, advance_blocks, &job)) {
            return false;
        }
        continue_in_place(sim);
    }
    return true;
}

/* The start frame shows the input to the last bit. */
static bool show_input(const simulation *sim, mane_value *state) {
    memset(sim->result.strain, 0, sim->hair.point_count * sizeof *sim->result.strain);
    return mane_share(sim->call, state, MANE_POINT, "P",
                      mane_get(sim->call, sim->hair.value, MANE_POINT, "P"));
}

bool step_simulation(mane_call *call) {
    const mane_value *before = mane_state(call);
    mane_value *state = mane_create(call, MANE_RECORD);
    atomic_int restarted = 0;
    atomic_bool overstrained = false;
    simulation sim = {.call = call,
                      .hair = view_curves(call, mane_input(call, "hair")),
                      .hair_before = view_curves(call, mane_input_before(call, "hair", 0)),
                      .seconds =
                          (mane_frame(call) - 0.5 - call->scene->first_frame) / call->scene->fps,
                      .restarted = &restarted,
                      .overstrained = &overstrained};
    if (!state || (before && !check_same_strands(call, before, &sim.hair)) ||
        !read_settings(call, sim.hair.value, &sim.settings) ||
        !watch_for_cut(call, &sim.hair_before, &sim.hair, state, &sim.teleported)) {
        return false;
    }
    sim.space =
        (solver_space){sim.hair.point_count ? sim.hair.P[0] : (vec3){0}, sim.settings.to_cm};
    if (!add_arrays(&sim, before, state) || !add_obstacles(&sim, before, state) ||
        !gather_forces(&sim) || !choose_solver(&sim, before, state)) {
        return false;
    }
    move_lone_points(&sim);
    int32_t frames = before ? 1 : mane_param_int(call, "pre_roll");
    if (!begin_script(&sim, before, frames > 0) || !follow_hand(&sim, before, state) ||
        !(strands_interact(&sim) ? advance_together(&sim, frames, before, state)
                                 : advance_apart(&sim, frames)) ||
        !end_script(&sim, state, frames > 0) || !count_released(&sim, before, state)) {
        return false;
    }
    if (restarted > 0) {
        mane_report(call, MANE_WARNING,
                    "some strands became unstable and were put back on the input; raise "
                    "substep_count, or use less extreme settings");
    }
    return (frames > 0 || show_input(&sim, state)) && mane_keep(call, state);
}
