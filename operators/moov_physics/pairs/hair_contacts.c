#include "hair_contacts.h"

#include "colouring.h"

#define SEARCHES_PER_SECOND 48
/* A run is gone over until so many contacts are solved. Hair that is nearly still, in cm/s, gets
 * more, since what is left over would show as jitter. */
#define MAX_SWEEPS 8
#define SWEPT_CONTACTS 1024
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
    if (!all->runs || all->run_count > all->run_capacity) {
        mane_scratch_free(all->sim->call, all->runs);
        all->run_capacity = roomy(all->run_count);
        all->runs = mane_scratch(all->sim->call, all->run_capacity, sizeof *all->runs);
    }
    return all->runs != NULL;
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
    contact_run *run = &all->runs[index];
    run->idle_slot = (int32_t)(slot_count(&all->sim->layout) + 2 * node);
    colour_pairs(all->search.pairs + all->search.first_pair[node] + first, end - first, run);
    recall_resting_contacts(&all->resting, &run->pairs);
}

static size_t sweeps_for(const simulation *sim, const run_contacts *contacts) {
    float calm_move = CALM_SPEED * sim->settings.solver.h;
    size_t moving = 0;
    for (size_t i = 0; i < contacts->count; i += CALM_SAMPLING) {
        quad move = sim->shared.points[contacts->slots[0][i]].move;
        moving += quad_dot(move, move) > calm_move * calm_move ? CALM_SAMPLING : 0;
    }
    size_t swept = 4 * moving < contacts->count ? SWEPT_CALM_CONTACTS : SWEPT_CONTACTS;
    size_t sweeps = 1 + swept / (contacts->count + 1);
    return sweeps < MAX_SWEEPS ? sweeps : MAX_SWEEPS;
}

static void measure_runs(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const hair_contacts *all = user;
    for (size_t run = begin; run < end; run++) {
        if (all->new_pairs) {
            fill_run(all, run);
        }
        all->kernels->find_contacts(all->sim, &all->runs[run]);
        all->runs[run].sweeps = sweeps_for(all->sim, &all->runs[run].contacts);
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
    return mane_parallel_for(all->sim->call, all->run_count, 1, measure_runs, all);
}

void solve_hair_contacts(const hair_contacts *all, size_t node) {
    for (size_t run = all->first_run[node]; run < all->first_run[node + 1]; run++) {
        for (size_t sweep = 0; sweep < all->runs[run].sweeps; sweep++) {
            all->kernels->solve_contacts(all->sim, &all->runs[run]);
        }
    }
}

bool finish_hair_contacts(hair_contacts *all, int32_t substep) {
    return substep + 1 < all->search_due ||
           learn_resting_contacts(&all->resting, all->runs, all->run_count,
                                  all->search_due - all->searched_at);
}

static float push_of(const run_contacts *contacts, size_t i) {
    return contacts->impulse[0][i] * contacts->normal[0][i] +
           contacts->impulse[1][i] * contacts->normal[1][i] +
           contacts->impulse[2][i] * contacts->normal[2][i];
}

static shown_pair show_contact(const simulation *sim, const run_contacts *contacts, size_t i) {
    shown_pair shown = {{contacts->slots[0][i], contacts->slots[1][i]},
                        .along = {contacts->along[0][i], contacts->along[1][i]}};
    const shared_point *a = &sim->shared.points[shown.slot[0]];
    const shared_point *b = &sim->shared.points[shown.slot[1]];
    float lightest =
        max_float(max_float(a[0].move[3], a[1].move[3]), max_float(b[0].move[3], b[1].move[3]));
    float h = sim->settings.solver.h;
    shown.load = min_float(push_of(contacts, i) * lightest / (h * h * STANDARD_GRAVITY), 1e30f);
    return shown;
}

/* Returns how many contacts bear a load, and lists them unless `shown` is NULL. */
static size_t list_contacts(const hair_contacts *all, shown_pair *shown) {
    size_t count = 0;
    for (size_t run = 0; run < all->run_count; run++) {
        const run_contacts *contacts = &all->runs[run].contacts;
        for (size_t i = 0; i < contacts->count; i++) {
            bool loaded = push_of(contacts, i) > 0;
            if (shown && loaded) {
                shown[count] = show_contact(all->sim, contacts, i);
            }
            count += loaded;
        }
    }
    return count;
}

bool store_hair_contacts(const hair_contacts *all, mane_value *state) {
    shown_pair *shown =
        add_shown_pairs(all->sim->call, state, "contacts", list_contacts(all, NULL));
    if (shown) {
        list_contacts(all, shown);
    }
    return shown && store_resting_contacts(&all->resting, state);
}
