#include "coupling.h"

#include "../rod/kernels.h"
#include "crossings.h"
#include "hair_contacts.h"
#include "links.h"

#define REFINEMENT 5
#define MOST_REFINED_SUBSTEPS 250

typedef struct coupling {
    simulation *sim;
    const rod_kernels *kernels;
    char *memory;
    size_t *offsets; /* of each block's memory */
    char *workspace;
    size_t workspace_size; /* for each thread */
    schedule plan;
    links links;
    hair_contacts contacts;
    crossing_filter filter;
    bool linking, colliding, filtering;
    int32_t stage, next_stage; /* that the blocks have come to, and are to go on to */
    int32_t last_stage, pass;
} coupling;

/* Takes blocks from one exchange between strands to the next, while they are in the cache. */
static void run_blocks(void *user, size_t begin, size_t end, uint32_t thread) {
    const coupling *job = user;
    for (size_t block = begin; block < end; block++) {
        void *memory = job->memory + job->offsets[block];
        if (job->stage == 0) {
            job->kernels->begin(job->sim, block, memory);
        }
        job->kernels->run_stages(memory, job->workspace + thread * job->workspace_size, job->stage,
                                 job->next_stage);
        if (job->next_stage == job->last_stage) {
            job->kernels->end(memory);
        }
    }
}

static bool run_through(coupling *job, int32_t substep, substep_stage stage) {
    job->stage = job->next_stage;
    job->next_stage = substep * STAGE_COUNT + (int32_t)stage + 1;
    return mane_parallel_for(job->sim->call, job->sim->layout.block_count, 2, run_blocks, job);
}

/* Constraints visit a group's points in no order. Fetched in order, they come several times as
 * fast. */
static void fetch_group(const coupling *job, size_t node) {
    if (node < job->plan.group_count) {
        return;
    }
    const size_t *rows = &job->plan.first_row[node - job->plan.group_count];
    for (size_t slot = rows[0] * BLOCK_WIDTH; slot < rows[1] * BLOCK_WIDTH; slot += 2) {
        __builtin_prefetch(&job->sim->shared.points[slot], 1, 2);
    }
}

static void pull_node(void *user, size_t node) {
    coupling *job = user;
    fetch_group(job, node);
    solve_springs(&job->links, node, job->pass == 0);
}

static void push_node(void *user, size_t node) {
    coupling *job = user;
    fetch_group(job, node);
    solve_hair_contacts(&job->contacts, node);
}

static bool run_passes(coupling *job, void (*solve)(void *user, size_t node)) {
    for (job->pass = 0; job->pass <= job->sim->settings.solver.iterations; job->pass++) {
        if (!run_schedule(job->sim->call, &job->plan, solve, job)) {
            return false;
        }
    }
    return true;
}

/* Links act on the prediction, so the rods take them as loads: they dent no strand, and pull none
 * into a mesh. */
static bool pull_links(coupling *job, int32_t substep) {
    return run_through(job, substep, STAGE_PREDICT) &&
           (substep > 0 || prepare_springs(&job->links, &job->plan)) && run_passes(job, pull_node);
}

static bool push_contacts(coupling *job, int32_t substep) {
    return run_through(job, substep, STAGE_SOLVE) && find_hair_contacts(&job->contacts, substep) &&
           run_passes(job, push_node) && finish_hair_contacts(&job->contacts, substep);
}

static bool prevent_crossing(coupling *job, int32_t substep) {
    return run_through(job, substep, STAGE_COLLIDE) && filter_crossings(&job->filter);
}

static bool run_frame(coupling *job, int32_t substeps) {
    simulation *sim = job->sim;
    job->next_stage = 0;
    job->last_stage = substeps * STAGE_COUNT;
    for (int32_t substep = 0; substep < substeps; substep++) {
        if ((job->linking && !pull_links(job, substep)) ||
            (job->colliding && !push_contacts(job, substep)) ||
            (job->filtering && !prevent_crossing(job, substep))) {
            return false;
        }
    }
    if (!run_through(job, substeps - 1, STAGE_SETTLE)) {
        return false;
    }
    continue_in_place(sim);
    if (job->linking && substeps > 0) {
        break_links(&job->links);
    }
    return (!sim->settings.holder.on || job->links.tied || make_ties(&job->links)) &&
           (!sim->settings.cohesion.on || capture_bonds(&job->links));
}

static bool lend_memory(coupling *job) {
    simulation *sim = job->sim;
    job->offsets = mane_scratch(sim->call, sim->layout.block_count, sizeof *job->offsets);
    size_t total = 0;
    for (size_t block = 0; job->offsets && block < sim->layout.block_count; block++) {
        job->offsets[block] = total;
        total += job->kernels->memory_size(sim, block);
    }
    job->memory = mane_scratch(sim->call, total / MANE_ALIGNMENT + 1, MANE_ALIGNMENT);
    job->workspace_size = job->kernels->workspace_size(sim->layout.longest);
    job->workspace = mane_scratch(sim->call, sim->call->thread_count, job->workspace_size);
    return !mane_stopped(sim->call);
}

static bool make_shared_points(simulation *sim, bool colliding) {
    size_t slots = slot_count(&sim->layout);
    shared_points *shared = &sim->shared;
    shared->points = mane_scratch(sim->call, slots + IDLE_SLOTS, sizeof *shared->points);
    if (colliding) {
        shared->groomed = mane_scratch(sim->call, slots, sizeof *shared->groomed);
        shared->load = mane_scratch(sim->call, slots, sizeof *shared->load);
        shared->eased = mane_scratch(sim->call, slots, sizeof *shared->eased);
        shared->anchored = mane_scratch(sim->call, slots, sizeof *shared->anchored);
    }
    if (colliding && sim->obstacle_count > 0) {
        shared->support = mane_scratch(sim->call, slots, sizeof *shared->support);
    }
    return !mane_stopped(sim->call) &&
           memset(shared->points + slots, 0, IDLE_SLOTS * sizeof *shared->points);
}

static bool run_frames(coupling *job, int32_t frames, const mane_value *before) {
    simulation *sim = job->sim;
    if (!lend_memory(job) || !make_shared_points(sim, job->colliding) ||
        !make_schedule(sim->call, &sim->layout, &job->plan) ||
        (job->linking &&
         !(load_links(sim, before, &job->links) && add_script_springs(&job->links))) ||
        (job->colliding && !load_hair_contacts(sim, &job->plan, before, &job->contacts)) ||
        (job->filtering && !make_crossing_filter(sim, &job->contacts.search, &job->filter)) ||
        (!before && !run_frame(job, 0))) {
        return false;
    }
    for (int32_t frame = 0; frame < frames; frame++) {
        if (!run_frame(job, sim->settings.solver.substeps)) {
            return false;
        }
    }
    return true;
}

static bool store_coupling(const coupling *job, mane_value *state) {
    if (job->filter.forced) {
        mane_report(job->sim->call, MANE_WARNING,
                    "the input moves roots or pinned points through other strands, which "
                    "prevent_crossing cannot stop; part them upstream, or pin less");
    }
    if (job->filtering && *job->sim->overstrained) {
        mane_report(job->sim->call, MANE_WARNING,
                    "strands that may not cross have stretched each other by over 3%%; raise "
                    "substep_count, or use fewer points");
    }
    return (!job->linking || store_links(&job->links, state)) &&
           (!job->colliding || store_hair_contacts(&job->contacts, state));
}

/* A frame changes its simulation and the obstacles' pointers, so each try has its own. */
static bool copy_simulation(const simulation *sim, int32_t substeps, simulation *out) {
    *out = *sim;
    *out->overstrained = false;
    set_substeps(&out->settings.solver, sim->settings.solver.direct, substeps);
    out->obstacles = mane_scratch(sim->call, sim->obstacle_count, sizeof *out->obstacles);
    for (size_t k = 0; out->obstacles && k < sim->obstacle_count; k++) {
        out->obstacles[k] = sim->obstacles[k];
    }
    return out->obstacles != NULL;
}

/* Strands snag on each other when they move by many segments in a substep. A frame in which
 * that stretches one is taken again, in finer substeps, unless it is to have only one. */
bool advance_together(const simulation *sim, int32_t frames, const mane_value *before,
                      mane_value *state) {
    for (int32_t substeps = sim->settings.solver.substeps;; substeps *= REFINEMENT) {
        simulation attempt;
        coupling job = {.sim = &attempt,
                        .kernels = &PICK_KERNEL(sim->call, rod_kernels),
                        .linking = strands_link(sim),
                        .colliding = sim->settings.hair_contact.on,
                        .filtering = sim->settings.hair_contact.prevent_crossing};
        if (!copy_simulation(sim, substeps, &attempt) || !run_frames(&job, frames, before)) {
            return false;
        }
        if (!before || !*sim->overstrained || substeps == 1 ||
            substeps * REFINEMENT > MOST_REFINED_SUBSTEPS) {
            return store_coupling(&job, state);
        }
    }
}
