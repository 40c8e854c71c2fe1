#include "resting.h"

/* The most of a correction that joins the load, in a substep and at once. A pile answers late, so
 * more would set it bouncing. Substeps shorter than LONG_SUBSTEP seconds leave less to correct, by
 * their square, and learn as much less. */
#define SUBSTEP_SHARE 0.045f
#define LARGEST_SHARE 0.18f
#define LONG_SUBSTEP (1.0f / 240)
/* The shares that a contact ever learns add up to this. A load that follows a correction lags
 * behind it, and feeds every slow vibration for as long as it goes on learning. */
#define LESSONS 3.0f
/* In cm/s. A greater correction is a blow, which is not to be repeated, and counts as this much. */
#define PRESSING_SPEED 5.0f
/* In calm hair. The whole of a correction would make the stiffest spring, and one that rings. */
#define SPRING_SHARE 0.35f
#define TOO_DEEP_SHARE 0.1f
/* In cm/s. A faster change is a blow, which would make a spring rebound. */
#define EASED_SPEED 20.0f

/* The contacts whose lower slot is one slot. They are numbered from 1, and 0 ends a list. */
typedef struct resting_list {
    uint32_t first;
    uint32_t partners; /* a bit for each, which spares most pairs the walk */
} resting_list;

static uint32_t partner_bit(int32_t slot) {
    return 1u << ((uint32_t)slot * 0x9e3779b1u >> 27);
}

static bool make_room(resting_contacts *resting, size_t count) {
    mane_call *call = resting->sim->call;
    if (!resting->all || count > resting->capacity) {
        mane_scratch_free(call, resting->all);
        mane_scratch_free(call, resting->next);
        resting->capacity = roomy(count);
        resting->all = mane_scratch(call, resting->capacity, sizeof *resting->all);
        resting->next = mane_scratch(call, resting->capacity, sizeof *resting->next);
    }
    return resting->all && resting->next;
}

static void spread(quad *sums, slot_pair slots, const float along[2], vec3 push) {
    quad amount = quad_from_vec3(push);
    sums[slots.a] += amount * (1 - along[0]);
    sums[slots.a + 1] += amount * along[0];
    sums[slots.b] -= amount * (1 - along[1]);
    sums[slots.b + 1] -= amount * along[1];
}

static void spread_forces(const resting_contacts *resting) {
    size_t slots = slot_count(&resting->sim->layout);
    quad *load = resting->sim->shared.load;
    memset(load, 0, slots * sizeof *load);
    memset(resting->lists, 0, slots * sizeof *resting->lists);
    for (size_t i = 0; i < resting->count; i++) {
        const resting_contact *one = &resting->all[i];
        spread(load, one->slots, one->along, one->force);
        resting_list *list = &resting->lists[one->slots.a];
        resting->next[i] = list->first;
        *list = (resting_list){(uint32_t)i + 1, list->partners | partner_bit(one->slots.b)};
    }
}

bool load_resting_contacts(const simulation *sim, const mane_value *before, resting_contacts *out) {
    const mane_array *kept =
        before && !sim->teleported ? mane_get(sim->call, before, MANE_WHOLE, "resting") : NULL;
    *out = (resting_contacts){
        .sim = sim,
        .count = kept ? kept->count : 0,
        .lists = mane_scratch(sim->call, slot_count(&sim->layout), sizeof *out->lists)};
    if (!out->lists || !make_room(out, out->count)) {
        return false;
    }
    if (kept) {
        memcpy(out->all, kept->data, kept->count * sizeof *out->all);
    }
    spread_forces(out);
    return true;
}

static vec3 row_vector(const run_floats rows[3], size_t at) {
    return (vec3){rows[0][at], rows[1][at], rows[2][at]};
}

/* An impulse is the force times the square of this; see take_shared_moves(). */
static float impulse_step(const simulation *sim) {
    return sim->shared.calm ? sim->settings.solver.step : sim->settings.solver.h;
}

static vec3 learn_slowly(const run_contacts *contacts, size_t i, float share, float h, vec3 change,
                         resting_contact *one) {
    float gentle = PRESSING_SPEED * h * contacts->mass[i] / vec3_length(change);
    share *= max_float(1 - one->lessons / LESSONS, 0);
    one->lessons += share;
    return vec3_scale(change, share * min_float(gentle, 1));
}

/* The change leaves the strands where they are, but for what would take them too deep into each
 * other. That eased part replaces the contact's impulse. */
static vec3 learn_as_spring(run_contacts *contacts, size_t i, float h, vec3 change,
                            resting_contact *one) {
    vec3 normal = row_vector(contacts->normal, i);
    float room = max_float(contacts->room[i], 0) * contacts->mass[i];
    float gentle = PRESSING_SPEED * h * contacts->mass[i];
    float too_deep = max_float(vec3_dot(change, normal) - room, 0);
    vec3 eased = vec3_add_scaled(change, normal, -too_deep);
    eased =
        vec3_scale(eased, min_float(EASED_SPEED * h * contacts->mass[i] / vec3_length(eased), 1));
    contacts->impulse[0][i] = eased.x;
    contacts->impulse[1][i] = eased.y;
    contacts->impulse[2][i] = eased.z;
    one->overlapped += contacts->gap[i] < 0 ? h : 0;
    return vec3_add_scaled(vec3_scale(eased, SPRING_SHARE), normal,
                           TOO_DEEP_SHARE * min_float(too_deep, gentle));
}

static size_t learn_run(const simulation *sim, contact_run *run, float share,
                        resting_contact *learnt) {
    run_contacts *contacts = &run->contacts;
    float h = sim->settings.solver.h;
    float to_force = 1 / (impulse_step(sim) * impulse_step(sim));
    size_t count = 0;
    for (size_t i = 0; i < contacts->count; i++) {
        size_t pair = (size_t)contacts->pair[i];
        vec3 impulse = row_vector(contacts->impulse, i);
        vec3 carried = row_vector(run->pairs.carried, pair);
        resting_contact one = {{contacts->slots[0][i], contacts->slots[1][i]},
                               {contacts->along[0][i], contacts->along[1][i]},
                               .push =
                                   vec3_dot(impulse, row_vector(contacts->normal, i)) * to_force,
                               run->pairs.lessons[pair],
                               run->pairs.overlapped[pair]};
        vec3 change = vec3_sub(impulse, carried);
        change = run->calm ? learn_as_spring(contacts, i, h, change, &one)
                           : learn_slowly(contacts, i, share, h, change, &one);
        one.force = vec3_scale(vec3_add(carried, change), to_force);
        learnt[count] = one;
        /* One that lifts off for a moment must not start rising anew. */
        count += (one.push > 0 || (run->calm && one.overlapped > 0)) && one.push < 1e20f;
    }
    return count;
}

static void spread_eased(const simulation *sim, contact_run *const *runs, size_t run_count) {
    quad *eased = sim->shared.eased;
    memset(eased, 0, slot_count(&sim->layout) * sizeof *eased);
    for (size_t run = 0; run < run_count; run++) {
        const run_contacts *contacts = &runs[run]->contacts;
        for (size_t i = 0; i < contacts->count; i++) {
            spread(eased, (slot_pair){contacts->slots[0][i], contacts->slots[1][i]},
                   (const float[]){contacts->along[0][i], contacts->along[1][i]},
                   row_vector(contacts->impulse, i));
        }
    }
}

typedef struct lesson {
    const resting_contacts *resting;
    contact_run *const *runs;
    float share;
    size_t *firsts, *counts; /* of each run's entries */
} lesson;

static void learn_runs(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const lesson *job = user;
    for (size_t run = begin; run < end; run++) {
        job->counts[run] = learn_run(job->resting->sim, job->runs[run], job->share,
                                     job->resting->all + job->firsts[run]);
    }
}

bool learn_resting_contacts(resting_contacts *resting, contact_run *const *runs, size_t run_count,
                            int32_t substeps_since) {
    mane_call *call = resting->sim->call;
    size_t *table = mane_scratch(call, run_count, 2 * sizeof *table);
    if (!table) {
        return false;
    }
    float length = min_float(resting->sim->settings.solver.h / LONG_SUBSTEP, 1);
    float share = SUBSTEP_SHARE * length * length;
    lesson job = {resting, runs, min_float(share * (float)substeps_since, LARGEST_SHARE), table,
                  table + run_count};
    size_t most = 0;
    for (size_t run = 0; run < run_count; run++) {
        job.firsts[run] = most;
        most += runs[run]->contacts.count;
    }
    if (!make_room(resting, most) || !mane_parallel_for(call, run_count, 1, learn_runs, &job)) {
        return false;
    }
    resting->count = 0;
    for (size_t run = 0; run < run_count; run++) {
        memmove(resting->all + resting->count, resting->all + job.firsts[run],
                job.counts[run] * sizeof *resting->all);
        resting->count += job.counts[run];
    }
    mane_scratch_free(call, table);
    if (resting->sim->shared.calm) {
        spread_eased(resting->sim, runs, run_count);
    }
    spread_forces(resting);
    return true;
}

void recall_resting_contacts(const resting_contacts *resting, run_pairs *pairs) {
    float h = impulse_step(resting->sim);
    for (size_t axis = 0; axis < 3; axis++) {
        memset(pairs->carried[axis], 0, (pairs->count + MAX_LANES) * sizeof(float));
    }
    memset(pairs->lessons, 0, pairs->count * sizeof(float));
    memset(pairs->overlapped, 0, (pairs->count + MAX_LANES) * sizeof(float));
    uint16_t likely[RUN_PAIRS];
    size_t count = 0;
    for (size_t i = 0; i < pairs->count; i++) {
        likely[count] = (uint16_t)i;
        count +=
            (resting->lists[pairs->slots[0][i]].partners & partner_bit(pairs->slots[1][i])) != 0;
    }
    for (size_t k = 0; k < count; k++) {
        size_t i = likely[k];
        uint32_t known = resting->lists[pairs->slots[0][i]].first;
        while (known && resting->all[known - 1].slots.b != pairs->slots[1][i]) {
            known = resting->next[known - 1];
        }
        if (known) {
            vec3 impulse = vec3_scale(resting->all[known - 1].force, h * h);
            pairs->carried[0][i] = impulse.x;
            pairs->carried[1][i] = impulse.y;
            pairs->carried[2][i] = impulse.z;
            pairs->lessons[i] = resting->all[known - 1].lessons;
            pairs->overlapped[i] = resting->all[known - 1].overlapped;
        }
    }
}

/* The load is in weights of the lightest of its four points. */
static shown_pair show_contact(const shared_point *points, const resting_contact *one) {
    const shared_point *a = &points[one->slots.a];
    const shared_point *b = &points[one->slots.b];
    float lightest = quad_max(quad_max(a[0].move, a[1].move), quad_max(b[0].move, b[1].move))[3];
    return (shown_pair){{one->slots.a, one->slots.b},
                        {one->along[0], one->along[1]},
                        min_float(one->push * lightest / STANDARD_GRAVITY, 1e30f)};
}

bool store_resting_contacts(const resting_contacts *resting, mane_value *state) {
    mane_call *call = resting->sim->call;
    size_t pressed = 0;
    for (size_t i = 0; i < resting->count; i++) {
        pressed += resting->all[i].push > 0;
    }
    resting_contact *kept = mane_add(call, state, MANE_WHOLE, "resting", MANE_I32,
                                     sizeof *kept / sizeof(int32_t), resting->count);
    shown_pair *shown = add_shown_pairs(call, state, "contacts", pressed);
    for (size_t i = 0; kept && shown && i < resting->count; i++) {
        kept[i] = resting->all[i];
        if (kept[i].push > 0) {
            *shown++ = show_contact(resting->sim->shared.points, &kept[i]);
        }
    }
    return kept && shown;
}
