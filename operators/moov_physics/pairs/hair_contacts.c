#include "hair_contacts.h"

#include "colouring.h"

#define SEARCHES_PER_SECOND 48
/* Few contacts cost little to go over again, until so many are solved. Where hair is nearly still,
 * in cm/s, each run has a share of its own, since what is left over would show as jitter. */
#define MAX_SWEEPS 8
#define SWEPT_CONTACTS 2048
#define SWEPT_CALM_CONTACTS 4096
#define CALM_SPEED 8.0f
#define CALM_SAMPLING 32

bool load_hair_contacts(const simulation *sim, const schedule *plan, const mane_value *before,
                        hair_contacts *out) {
    *out = (hair_contacts){.sim = sim, .kernels = &PICK_KERNEL(sim->call, contact_kernels)};
    return make_pair_search(sim, plan, &out->search) &&
           load_resting_contacts(sim, before, &out->resting);
}

/* Gives each node as many runs as its pairs need. */
static bool make_runs(hair_contacts *all) {
    const size_t *first_pair = all->search.first_pair;
    for (size_t node = 0; node < MAX_NODES; node++) {
        size_t pairs = first_pair[node + 1] - first_pair[node];
        all->first_run[node + 1] = all->first_run[node] + (pairs + RUN_PAIRS - 1) / RUN_PAIRS;
    }
    all->run_count = all->first_run[MAX_NODES];
    mane_call *call = all->sim->call;
    if (all->run_count > all->runs_made) {
        all->runs = mane_scratch_resize(call, all->runs, all->run_count, sizeof(contact_run *));
    }
    for (; all->runs && all->runs_made < all->run_count; all->runs_made++) {
        all->runs[all->runs_made] = mane_scratch(call, 1, sizeof(contact_run));
    }
    return !mane_stopped(call);
}

/* A node's pairs are shared evenly among its runs. */
static void fill_run(const hair_contacts *all, size_t index) {
    size_t node = 0;
    while (all->first_run[node + 1] <= index) {
        node++;
    }
    size_t pairs = all->search.first_pair[node + 1] - all->search.first_pair[node];
    size_t runs = all->first_run[node + 1] - all->first_run[node];
    size_t first = (index - all->first_run[node]) * pairs / runs;
    size_t end = (index - all->first_run[node] + 1) * pairs / runs;
    contact_run *run = all->runs[index];
    run->idle_slot = (int32_t)(slot_count(&all->sim->layout) + 2 * node);
    colour_pairs(all->search.pairs + all->search.first_pair[node] + first, end - first, run);
    recall_resting_contacts(&all->resting, &run->pairs);
}

static size_t sweeps_within(size_t budget, size_t contacts) {
    size_t sweeps = 1 + budget / (contacts + 1);
    return sweeps < MAX_SWEEPS ? sweeps : MAX_SWEEPS;
}

static bool is_calm(const simulation *sim, const run_contacts *contacts) {
    float calm_move = CALM_SPEED * sim->settings.solver.h;
    size_t moving = 0;
    for (size_t i = 0; i < contacts->count; i += CALM_SAMPLING) {
        quad move = sim->shared.points[contacts->slots[0][i]].move;
        moving += quad_dot(move, move) > calm_move * calm_move ? CALM_SAMPLING : 0;
    }
    return 4 * moving < contacts->count;
}

static void measure_runs(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const hair_contacts *all = user;
    for (size_t run = begin; run < end; run++) {
        if (all->new_pairs) {
            fill_run(all, run);
        }
        all->kernels->find_contacts(all->sim, all->runs[run]);
        all->runs[run]->calm = is_calm(all->sim, &all->runs[run]->contacts);
    }
}

static int32_t next_search(const simulation *sim, int32_t substep) {
    int32_t substeps = sim->settings.solver.substeps;
    double searches = ceil(SEARCHES_PER_SECOND / sim->call->scene->fps);
    int32_t next = substep + (int32_t)ceil(substeps / searches);
    return next < substeps ? next : substeps;
}

bool find_hair_contacts(hair_contacts *all, int32_t substep) {
    if (substep == 0 && !order_segments(&all->search)) {
        return false;
    }
    all->new_pairs = substep == 0 || substep == all->search_due;
    if (all->new_pairs) {
        all->searched_at = substep;
        all->search_due = next_search(all->sim, substep);
        if (!search_pairs(&all->search, all->search_due - substep) || !make_runs(all)) {
            return false;
        }
    }
    if (!mane_parallel_for(all->sim->call, all->run_count, 1, measure_runs, all)) {
        return false;
    }
    all->contact_count = 0;
    for (size_t run = 0; run < all->run_count; run++) {
        all->contact_count += all->runs[run]->contacts.count;
    }
    return true;
}

void solve_hair_contacts(const hair_contacts *all, size_t node) {
    for (size_t run = all->first_run[node]; run < all->first_run[node + 1]; run++) {
        size_t sweeps = all->runs[run]->calm
                            ? sweeps_within(SWEPT_CALM_CONTACTS, all->runs[run]->contacts.count)
                            : sweeps_within(SWEPT_CONTACTS, all->contact_count);
        for (size_t sweep = 0; sweep < sweeps; sweep++) {
            all->kernels->solve_contacts(all->sim, all->runs[run]);
        }
    }
}

bool finish_hair_contacts(hair_contacts *all, int32_t substep) {
    return substep + 1 < all->search_due ||
           learn_resting_contacts(&all->resting, all->runs, all->run_count,
                                  all->search_due - all->searched_at);
}
