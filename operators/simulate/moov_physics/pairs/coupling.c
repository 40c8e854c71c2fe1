#include "coupling.h"

#include "../rod/kernels.h"
#include "crossings.h"
#include "hair_contacts.h"
#include "links.h"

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
    int32_t substeps; /* in this frame */
    int32_t substep, pass;
} coupling;

/* Takes blocks from one exchange between strands to the next, while they are in the cache. */
static void run_blocks(void *user, size_t begin, size_t end, uint32_t thread) {
    const coupling *job = user;
    for (size_t block = begin; block < end; block++) {
        void *memory = job->memory + job->offsets[block];
        if (job->substep == 0) {
            job->kernels->begin(job->sim, block, memory);
        } else {
            if (!job->filtering) {
                job->kernels->collide(memory);
            }
            job->kernels->settle(memory);
        }
        if (job->substep < job->substeps) {
            job->kernels->solve(memory, job->workspace + thread * job->workspace_size,
                                job->substep);
        } else {
            job->kernels->end(memory);
        }
    }
}

static void collide_blocks(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const coupling *job = user;
    for (size_t block = begin; block < end; block++) {
        job->kernels->collide(job->memory + job->offsets[block]);
    }
}

static bool prevent_crossing(coupling *job) {
    const simulation *sim = job->sim;
    return mane_parallel_for(sim->call, sim->layout.block_count, 2, collide_blocks, job) &&
           filter_crossings(&job->filter);
}

/* Constraints visit a group's points in no order. Fetched in order, they come several times as
 * fast. */
static void fetch_group(const coupling *job, size_t group) {
    const size_t *rows = &job->plan.first_row[group];
    for (size_t slot = rows[0] * BLOCK_WIDTH; slot < rows[1] * BLOCK_WIDTH; slot += 2) {
        __builtin_prefetch(&job->sim->shared.points[slot], 1, 2);
    }
}

static void solve_node(void *user, size_t node) {
    coupling *job = user;
    if (node >= job->plan.group_count) {
        fetch_group(job, node - job->plan.group_count);
    }
    if (job->linking) {
        solve_springs(&job->links, node, job->pass == 0);
    }
    if (job->colliding) {
        solve_hair_contacts(&job->contacts, node);
    }
}

static bool exchange(coupling *job) {
    if ((job->linking && job->substep == 0 && !prepare_springs(&job->links, &job->plan)) ||
        (job->colliding && !find_hair_contacts(&job->contacts, job->substep))) {
        return false;
    }
    for (job->pass = 0; job->pass <= job->sim->settings.solver.iterations; job->pass++) {
        if (!run_schedule(job->sim->call, &job->plan, solve_node, job)) {
            return false;
        }
    }
    return (!job->colliding || finish_hair_contacts(&job->contacts, job->substep)) &&
           (!job->filtering || prevent_crossing(job));
}

static bool run_frame(coupling *job, int32_t substeps) {
    simulation *sim = job->sim;
    job->substeps = substeps;
    for (job->substep = 0; job->substep <= substeps; job->substep++) {
        if (!mane_parallel_for(sim->call, sim->layout.block_count, 2, run_blocks, job) ||
            (job->substep < substeps && !exchange(job))) {
            return false;
        }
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
        shared->anchored = mane_scratch(sim->call, slots, sizeof *shared->anchored);
    }
    if (colliding && sim->obstacle_count > 0) {
        shared->support = mane_scratch(sim->call, slots, sizeof *shared->support);
    }
    return !mane_stopped(sim->call) &&
           memset(shared->points + slots, 0, IDLE_SLOTS * sizeof *shared->points);
}

bool advance_together(simulation *sim, int32_t frames, const mane_value *before,
                      mane_value *state) {
    coupling job = {.sim = sim,
                    .kernels = &PICK_KERNEL(sim->call, rod_kernels),
                    .linking = sim->settings.cohesion.on || sim->settings.holder.on ||
                               sim->script.spring_count,
                    .colliding = sim->settings.hair_contact.on,
                    .filtering = sim->settings.hair_contact.prevent_crossing};
    if (!lend_memory(&job) || !make_shared_points(sim, job.colliding) ||
        !make_schedule(sim->call, &sim->layout, &job.plan) ||
        (job.linking && !(load_links(sim, before, &job.links) && add_script_springs(&job.links))) ||
        (job.colliding && !load_hair_contacts(sim, &job.plan, before, &job.contacts)) ||
        (job.filtering && !make_crossing_filter(sim, &job.contacts.search, &job.filter)) ||
        (!before && !run_frame(&job, 0))) {
        return false;
    }
    for (int32_t frame = 0; frame < frames; frame++) {
        if (!run_frame(&job, sim->settings.solver.substeps)) {
            return false;
        }
    }
    if (job.filter.forced) {
        mane_report(sim->call, MANE_WARNING,
                    "the input moves roots or pinned points through other strands, which "
                    "prevent_crossing cannot stop; part them upstream, or pin less");
    }
    return (!job.linking || store_links(&job.links, state)) &&
           (!job.colliding || store_hair_contacts(&job.contacts, state));
}
