#include "hair_contacts.h"

#include "colouring.h"
#include "hard_hits.h"

/* Hair that strikes or slides soon leaves the path that a search foresaw. While it has few pairs, a
 * search costs little, and a crossing would show; so there are more searches, and in a small scene
 * even between contacts. */
#define SEARCHES_PER_SECOND 48
#define SPARSE_SEARCHES_PER_SECOND 240
#define SPARSE_PAIRS 4096
/* Few contacts cost little to go over again, until so many are solved. Where hair is nearly still,
 * in cm/s, the sweeps go by the segments, whose number is steady: a change would show as jitter. */
#define MAX_SWEEPS 8
#define SWEPT_CONTACTS 2048
#define SWEPT_CALM_SEGMENTS 8192
#define CALM_SPEED 15.0f
#define LIVELY_SPEED 20.0f
#define CALM_SAMPLES 512
/* In radii: how far a point of calm hair may fall in a step. */
#define DEEPEST_SAG 0.1f
#define MOST_REFINEMENT 4

static void place_groom(const simulation *sim, const vec3 *P) {
    memset(sim->shared.groomed, 0, slot_count(&sim->layout) * sizeof(shared_point));
    for (size_t i = 0; i < sim->layout.block_count; i++) {
        const strand_block *block = &sim->layout.blocks[i];
        for (size_t lane = 0; lane < (size_t)block->strand_count; lane++) {
            const vec3 *strand = P + sim->hair.offsets[block->strand[lane]];
            for (size_t j = 0; j < (size_t)block->point_count; j++) {
                sim->shared.groomed[slot_of(block, lane, j)].start =
                    quad_from_vec3(vec3_scale(vec3_sub(strand[j], P[0]), sim->settings.to_cm));
            }
        }
    }
}

/* A calm contact is a spring whose stiffness goes with the square of the substeps. */
static void refine_substeps(settings *set) {
    solver_settings *solver = &set->solver;
    float longest = sqrtf(DEEPEST_SAG * set->hair_contact.radius / STANDARD_GRAVITY);
    float refinement = clamp_float(solver->step / longest, 1, MOST_REFINEMENT);
    set_substeps(solver, solver->direct, (int32_t)ceilf((float)solver->substeps * refinement));
}

bool load_hair_contacts(simulation *sim, const schedule *plan, const mane_value *before,
                        hair_contacts *out) {
    /* Not each frame's input, whose strands sweep through each other as the skin bends. */
    const mane_array *kept = before ? mane_get(sim->call, before, MANE_WHOLE, "groom") : NULL;
    *out = (hair_contacts){
        .sim = sim, .groom = kept ? kept : mane_get(sim->call, sim->hair.value, MANE_POINT, "P")};
    out->calm = before && mane_get(sim->call, before, MANE_WHOLE, "calm");
    if (out->calm) {
        refine_substeps(&sim->settings);
    }
    place_groom(sim, out->groom->data);
    return make_pair_search(sim, plan, &out->search) &&
           load_resting_contacts(sim, before, &out->resting);
}

bool store_hair_contacts(const hair_contacts *all, mane_value *state) {
    return mane_share(all->sim->call, state, MANE_WHOLE, "groom", all->groom) &&
           (!all->calm || add_ints(all->sim->call, state, MANE_WHOLE, "calm", 0)) &&
           store_resting_contacts(&all->resting, state);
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

static bool is_crowded(const hair_contacts *all) {
    return all->search.first_pair[MAX_NODES] > all->search.tree.segment_count + SPARSE_PAIRS;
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
    run->crowded = is_crowded(all);
    run->calm = all->calm;
    run->idle_slot = (int32_t)(slot_count(&all->sim->layout) + 2 * node);
    colour_pairs(all->search.pairs + all->search.first_pair[node] + first, end - first, run);
    PICK_KERNEL(all->sim->call, fit_spacing)(all->sim, run);
    recall_resting_contacts(&all->resting, &run->pairs);
}

static size_t sweeps_within(size_t budget, size_t contacts) {
    size_t sweeps = 1 + budget / (contacts + 1);
    return sweeps < MAX_SWEEPS ? sweeps : MAX_SWEEPS;
}

static bool is_calm(const hair_contacts *all) {
    const segment_tree *tree = &all->search.tree;
    float calm_move = (all->calm ? LIVELY_SPEED : CALM_SPEED) * all->sim->settings.solver.h;
    size_t stride = 1 + tree->segment_count / CALM_SAMPLES;
    size_t moving = 0;
    size_t free = 0;
    for (size_t i = 0; i < tree->segment_count; i += stride) {
        quad move = tree->points[tree->segments[i] + 1].move;
        moving += quad_dot(move, move) > calm_move * calm_move;
        free += move[3] > 0;
    }
    return 4 * moving <= free;
}

static void measure_runs(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const hair_contacts *all = user;
    for (size_t run = begin; run < end; run++) {
        if (all->new_pairs) {
            fill_run(all, run);
        } else if (all->sim->shared.calm) {
            recall_resting_contacts(&all->resting, &all->runs[run]->pairs);
        }

        PICK_KERNEL(all->sim->call, find_contacts)(all->sim, all->runs[run]);
    }
}

static int32_t next_search(const simulation *sim, int32_t substep, double per_second) {
    int32_t substeps = sim->settings.solver.substeps;
    double searches = ceil(per_second / sim->call->scene->fps);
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
        all->sim->shared.calm = all->calm;
        all->search_due = next_search(all->sim, substep, SEARCHES_PER_SECOND);
        if (!search_pairs(&all->search, all->search_due - substep, all->calm) || !make_runs(all)) {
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
    size_t sweeps = sweeps_within(SWEPT_CONTACTS, all->contact_count);
    if (all->calm) {
        size_t steady = sweeps_within(SWEPT_CALM_SEGMENTS, all->search.tree.segment_count);
        sweeps = steady > sweeps ? steady : sweeps;
    }
    for (size_t sweep = 0; sweep < sweeps; sweep++) {
        for (size_t run = all->first_run[node]; run < all->first_run[node + 1]; run++) {
            PICK_KERNEL(all->sim->call, solve_contacts)(all->sim, all->runs[run]);
            guard_hard_hits(all->sim, &all->runs[run]->contacts);
        }
    }
}

static bool is_sparse_and_lively(const hair_contacts *all) {
    return (!all->calm || all->search.tree.segment_count < SPARSE_PAIRS) && !is_crowded(all);
}

/* It sends segments where the last search did not expect them. */
static bool has_fast_contact(const hair_contacts *all) {
    bool found = false;
    for (size_t run = 0; run < all->run_count; run++) {
        found |= all->runs[run]->contacts.hard_count > 0;
    }
    return found;
}

bool finish_hair_contacts(hair_contacts *all, int32_t substep) {
    memset(all->sim->shared.anchored, 0, slot_count(&all->sim->layout) * sizeof(bool));
    for (size_t run = 0; !is_crowded(all) && run < all->run_count; run++) {
        mark_anchored_points(all->sim, &all->runs[run]->contacts);
    }
    all->calm = is_calm(all);
    if (is_sparse_and_lively(all) &&
        (has_fast_contact(all) ||
         substep + 1 >= next_search(all->sim, all->searched_at, SPARSE_SEARCHES_PER_SECOND))) {
        all->search_due = substep + 1;
    }
    return (substep + 1 < all->search_due && !all->sim->shared.calm) ||
           learn_resting_contacts(&all->resting, all->runs, all->run_count,
                                  all->search_due - all->searched_at);
}
