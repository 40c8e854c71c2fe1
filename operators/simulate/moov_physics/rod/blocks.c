/* Takes a block of strands through a frame, whole or stage by stage. */
#include "fetch.h"
#include "touches.h"

#define REFINEMENT 4
#define MOST_REFINED_SUBSTEPS 1000
#define RODS_PER_BLOCK (BLOCK_WIDTH / LANES)

_Static_assert(BLOCK_WIDTH == MAX_LANES, "a block is whole vectors at every width");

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
    size_t span_count = sim->settings.meshes.segments ? contacts : 0;
    rods->obstacles = (const obstacle **)(spans + span_count);
    rods->spans = span_count > 0 ? spans : NULL;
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
    plan_fetches(rods);
    for (int32_t substep = 0; substep < substeps; substep++) {
        fetch_strands(rods, substep);
        predict_rods(rods, substep);
        solve_rods(rods);
        escape(rods);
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

static void run_stage(rod *rods, substep_stage stage, int32_t substep) {
    const simulation *sim = rods->sim;
    const hair_contact_settings *contact = &sim->settings.hair_contact;
    switch (stage) {
    case STAGE_PREDICT:
        predict_rods(rods, substep);
        if (strands_link(sim)) {
            share_prediction(rods);
        }
        break;
    case STAGE_SOLVE:
        if (strands_link(sim)) {
            take_prediction(rods);
        }
        solve_rods(rods);
        if (contact->on) {
            share_points(rods);
        }
        break;
    case STAGE_COLLIDE:
        if (contact->on) {
            take_shared_moves(rods);
            follow_moves(rods, vint_all(-1));
        }
        escape(rods);
        if (contact->prevent_crossing) {
            share_moves(rods);
        }
        break;
    default:
        if (contact->prevent_crossing) {
            take_filtered_moves(rods);
        }
        settle_rods(rods);
    }
}

static void run_stages(void *memory, void *workspace, int32_t first, int32_t end) {
    for (rod *rods = memory; rods < (rod *)memory + RODS_PER_BLOCK; rods++) {
        rods->workspace = workspace;
        for (int32_t stage = first; stage < end; stage++) {
            run_stage(rods, stage % STAGE_COUNT, stage / STAGE_COUNT);
        }
    }
}

static void end(void *memory) {
    for (rod *rods = memory; rods < (rod *)memory + RODS_PER_BLOCK; rods++) {
        share_points(rods);
        end_rods(rods);
    }
}

const rod_kernels KERNEL(rod_kernels) = {memory_size, workspace_size, advance,
                                         begin,       run_stages,     end};
