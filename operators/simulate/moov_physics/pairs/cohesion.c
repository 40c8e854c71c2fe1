/* Forms bonds. Every point with room for one proposes its nearest partners, on all threads; the
 * proposals are then taken from the shortest up, while both ends have room. */
#include "links.h"

#include "company.h"
#include "spatial/point_search.h"

#include <string.h>

#define PROPOSALS 4
#define ROUNDS 3
#define NO_END (-1)
#define DIGIT_BITS 8

typedef struct proposal {
    float distance_squared;
    slot_pair slots;
} proposal;

/* The bonds of each slot are a list through their ends: end 2k + 1 is the second of link k. */
typedef struct capture {
    links *all;
    int32_t *first_end, *next_end;
    int32_t *room;

    /* The points that may bond. */
    size_t count;
    int32_t *slots, *groups;
    vec3 *places;
    point_search search;

    size_t suitor_count; /* those of them that propose in this round */
    int32_t *suitors;
    proposal *proposals;
} capture;

typedef struct suitor {
    const capture *job;
    int32_t slot, root, tip;
} suitor;

static bool are_bonded(const capture *job, slot_pair slots) {
    for (int32_t end = job->first_end[slots.a]; end != NO_END; end = job->next_end[end]) {
        slot_pair bond = job->all->all[end / 2].slots;
        if ((end % 2 ? bond.a : bond.b) == slots.b) {
            return true;
        }
    }
    return false;
}

static void note_bond(capture *job, size_t index) {
    slot_pair slots = job->all->all[index].slots;
    for (size_t side = 0; side < 2; side++) {
        int32_t slot = side ? slots.b : slots.a;
        job->next_end[2 * index + side] = job->first_end[slot];
        job->first_end[slot] = (int32_t)(2 * index + side);
        job->room[slot]--;
    }
}

static bool may_bond(const capture *job, int32_t slot) {
    const cohesion_settings *set = &job->all->sim->settings.cohesion;
    int32_t unbonded = job->all->unbonded[slot];
    return job->room[slot] > 0 && job->all->stickiness[slot] > 0 &&
           (unbonded == 0 || (set->rebond && unbonded > set->rebond_delay));
}

static int32_t root_of(const simulation *sim, int32_t slot) {
    return slot - (int32_t)fabsf(sim->shared.points[slot].start[3]);
}

static void list_points(capture *job, int32_t *roots) {
    const simulation *sim = job->all->sim;
    job->count = 0;
    for (int32_t slot = 0; (size_t)slot < slot_count(&sim->layout); slot++) {
        quad place = sim->shared.points[slot].start;
        if (may_bond(job, slot) && quad_dot(place, place) < INFINITY) {
            roots[job->count] = root_of(sim, slot);
            job->places[job->count] = quad_to_vec3(place);
            job->slots[job->count++] = slot;
        }
    }
}

static void drop_points(capture *job, const bool *dropped) {
    size_t kept = 0;
    for (size_t i = 0; i < job->count; i++) {
        job->places[kept] = job->places[i];
        job->slots[kept] = job->slots[i];
        kept += !dropped[i];
    }
    job->count = kept;
}

/* A point with no other strand in reach neither proposes nor is proposed to. */
static bool list_suitors(capture *job) {
    const simulation *sim = job->all->sim;
    int32_t *roots = mane_scratch(sim->call, slot_count(&sim->layout), sizeof *roots);
    bool *alone = mane_scratch(sim->call, slot_count(&sim->layout), sizeof *alone);
    if (!roots || !alone) {
        return false;
    }
    list_points(job, roots);
    if (!find_lone_points(sim->call, &(strand_points){job->places, roots, job->count},
                          sim->settings.cohesion.capture, alone)) {
        return false;
    }
    drop_points(job, alone);
    for (size_t i = 0; i < job->count; i++) {
        job->groups[i] = group_in_slot(sim, sim->settings.cohesion.group, job->slots[i]);
        job->suitors[i] = (int32_t)i;
    }
    job->suitor_count = job->count;
    mane_scratch_free(sim->call, roots);
    mane_scratch_free(sim->call, alone);
    return true;
}

static bool is_partner(const void *user, int32_t index) {
    const suitor *from = user;
    int32_t slot = from->job->slots[index];
    return (slot < from->root || slot > from->tip) && from->job->room[slot] > 0 &&
           !are_bonded(from->job, (slot_pair){from->slot, slot});
}

static void propose(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const capture *job = user;
    const simulation *sim = job->all->sim;
    for (size_t i = begin; i < end; i++) {
        int32_t index = job->suitors[i];
        int32_t slot = job->slots[index];
        int32_t root = root_of(sim, slot);
        suitor from = {job, slot, root, root + block_of(&sim->layout, slot)->point_count - 1};
        point_query query = {job->places[index], sim->settings.cohesion.capture, job->groups[index],
                             is_partner, &from};
        neighbour found[PROPOSALS];
        size_t count = find_nearest_points(&job->search, &query, PROPOSALS, found);
        for (size_t k = 0; k < PROPOSALS; k++) {
            job->proposals[i * PROPOSALS + k] =
                k < count
                    ? (proposal){found[k].distance_squared, {slot, job->slots[found[k].index]}}
                    : (proposal){.distance_squared = -1};
        }
    }
}

/* The bits of floats from 0 up rise as the floats do. */
static uint32_t digit_of(const proposal *one, int shift) {
    uint32_t bits = 0;
    memcpy(&bits, &one->distance_squared, sizeof bits);
    return bits >> shift & ((1u << DIGIT_BITS) - 1);
}

static void sort_by_digit(const proposal *from, proposal *to, size_t count, int shift) {
    size_t next[(1 << DIGIT_BITS) + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        next[digit_of(&from[i], shift) + 1]++;
    }
    for (size_t digit = 1; digit < MANE_COUNT(next); digit++) {
        next[digit] += next[digit - 1];
    }
    for (size_t i = 0; i < count; i++) {
        to[next[digit_of(&from[i], shift)]++] = from[i];
    }
}

/* Shortest first, in linear time. Equal ones stay as they were proposed, in their slots' order. */
static bool sort_proposals(mane_call *call, proposal *all, size_t count) {
    proposal *spare = mane_scratch(call, count, sizeof *spare);
    if (!spare) {
        return false;
    }
    for (int shift = 0; shift < 32; shift += 2 * DIGIT_BITS) {
        sort_by_digit(all, spare, count, shift);
        sort_by_digit(spare, all, count, shift + DIGIT_BITS);
    }
    mane_scratch_free(call, spare);
    return true;
}

/* Hair that collides can be pulled together only until it touches, and is not pushed apart. */
static float bond_length(const settings *set, float distance) {
    float touching = set->hair_contact.on ? 2 * set->hair_contact.radius : 0;
    return max_float(distance * (1 - set->cohesion.pull), min_float(touching, distance));
}

/* A point stays a suitor while it has room, and may have partners beyond those it proposed. */
static bool accept_proposals(capture *job) {
    links *all = job->all;
    size_t count = 0;
    size_t crowded = 0;
    for (size_t i = 0; i < job->suitor_count * PROPOSALS; i++) {
        if (job->proposals[i].distance_squared >= 0) {
            job->proposals[count++] = job->proposals[i];
            if (i % PROPOSALS == PROPOSALS - 1) {
                job->suitors[crowded++] = job->suitors[i / PROPOSALS];
            }
        }
    }
    if (!sort_proposals(all->sim->call, job->proposals, count)) {
        return false;
    }
    job->next_end = mane_scratch_resize(all->sim->call, job->next_end, 2 * (all->count + count + 1),
                                        sizeof *job->next_end);
    for (size_t i = 0; job->next_end && i < count; i++) {
        slot_pair slots = job->proposals[i].slots;
        if (job->room[slots.a] > 0 && job->room[slots.b] > 0 && !are_bonded(job, slots)) {
            float distance = sqrtf(job->proposals[i].distance_squared);
            if (!add_link(all,
                          (link){slots, .length = bond_length(&all->sim->settings, distance)})) {
                return false;
            }
            note_bond(job, all->count - 1);
        }
    }
    job->suitor_count = 0;
    for (size_t i = 0; i < crowded; i++) {
        job->suitors[job->suitor_count] = job->suitors[i];
        job->suitor_count += job->room[job->slots[job->suitors[i]]] > 0;
    }
    return job->next_end != NULL;
}

/* A crowd that a few rounds do not sort out goes on in the next frame. */
static bool match_points(capture *job) {
    mane_call *call = job->all->sim->call;
    channel groups = job->all->sim->settings.cohesion.group;
    if (!list_suitors(job) ||
        !build_point_search(call, job->places, channel_is_set(groups) ? job->groups : NULL,
                            job->count, &job->search)) {
        return false;
    }
    for (int round = 0; job->suitor_count > 0 && round < ROUNDS; round++) {
        if (!mane_parallel_for(call, job->suitor_count, 512, propose, job) ||
            !accept_proposals(job)) {
            return false;
        }
    }
    free_point_search(call, &job->search);
    return true;
}

bool capture_bonds(links *all) {
    mane_call *call = all->sim->call;
    size_t slots = slot_count(&all->sim->layout);
    capture job = {.all = all,
                   .first_end = mane_scratch(call, slots, sizeof(int32_t)),
                   .next_end = mane_scratch(call, 2 * all->count, sizeof(int32_t)),
                   .room = mane_scratch(call, slots, sizeof(int32_t)),
                   .slots = mane_scratch(call, slots, sizeof(int32_t)),
                   .suitors = mane_scratch(call, slots, sizeof(int32_t)),
                   .groups = mane_scratch(call, slots, sizeof(int32_t)),
                   .places = mane_scratch(call, slots, sizeof(vec3)),
                   .proposals = mane_scratch(call, slots * PROPOSALS, sizeof(proposal))};
    if (mane_stopped(call)) {
        return false;
    }
    for (size_t slot = 0; slot < slots; slot++) {
        job.first_end[slot] = NO_END;
        job.room[slot] = all->sim->settings.cohesion.max_bonds;
    }
    for (size_t i = 0; i < all->count; i++) {
        if (!all->all[i].is_tie) {
            note_bond(&job, i);
        }
    }
    if (!match_points(&job)) {
        return false;
    }
    void *buffers[] = {job.first_end, job.next_end, job.room,    job.slots,
                       job.groups,    job.places,   job.suitors, job.proposals};
    for (size_t i = 0; i < MANE_COUNT(buffers); i++) {
        mane_scratch_free(call, buffers[i]);
    }
    return true;
}
