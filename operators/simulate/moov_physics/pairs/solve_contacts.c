/* The impulses of a run's contacts, a colour at a time. */
#include "contact_run.h"

#include "segment_pairs.h"

/* Per second and unit of the coefficient, where friction only damps. */
#define VISCOUS_FRICTION 200.0f
#define FETCHED_AHEAD 96

typedef struct friction_law {
    float coefficient;
    float viscosity; /* the share of the slip that it takes, or negative for Coulomb's law */
} friction_law;

typedef struct contact_step {
    vquat move[2][2]; /* of each side's ends */
    vvec3 grip;       /* the impulse across the normal that would stop all slip */
    vfloat push, further_push;
    vvec3 change;
} contact_step;

LANE_INLINE void press(run_contacts *contacts, size_t at, contact_step *step) {
    vvec3 relative = vvec3_sub(nearest_move(step->move[0], vfloat_load(contacts->along[0] + at)),
                               nearest_move(step->move[1], vfloat_load(contacts->along[1] + at)));
    vvec3 normal = load_rows(contacts->normal, at);
    vvec3 earlier = load_rows(contacts->impulse, at);
    vfloat earlier_push = vvec3_dot(earlier, normal);
    vfloat room = vvec3_dot(relative, normal) + vfloat_load(contacts->gap + at);
    step->push =
        vfloat_max(earlier_push - room * vfloat_load(contacts->normal_mass + at), (vfloat){0});
    step->further_push = step->push - earlier_push;
    vvec3 grip = vvec3_sub_scaled(earlier, relative, vfloat_load(contacts->mass + at));
    step->grip = vvec3_sub_scaled(grip, normal, vvec3_dot(grip, normal));
}

LANE_INLINE void rub(friction_law law, run_contacts *contacts, size_t at, vint real,
                     contact_step *step) {
    vfloat held =
        law.viscosity < 0
            ? vfloat_min(law.coefficient * step->push / vvec3_length(step->grip), vfloat_all(1))
            : vfloat_where(step->push > 0, vfloat_all(law.viscosity));
    vvec3 earlier = load_rows(contacts->impulse, at);
    vvec3 impulse = vvec3_add_scaled(vvec3_scale(load_rows(contacts->normal, at), step->push),
                                     step->grip, held);
    store_rows(contacts->impulse, at, vvec3_select(real, impulse, earlier));
    step->change = vvec3_sub(impulse, earlier);
}

LANE_INLINE void move_side(shared_point *points, const int32_t *slots, run_contacts *contacts,
                           size_t side, size_t at, const contact_step *step) {
    vvec3 impulse = vvec3_sub_scaled(step->change, load_rows(contacts->normal, at),
                                     step->further_push * vfloat_load(contacts->give[side] + at));
    vfloat along = vfloat_load(contacts->along[side] + at);
    vfloat shares[] = {side ? along - 1 : 1 - along, side ? -along : along};
    slot_offsets offsets = offsets_of(slots, SHARED_FLOATS);
#pragma GCC unroll 2
    for (size_t end = 0; end < 2; end++) {
        vquat move = step->move[side][end];
        place_quads(&points[end].move, &offsets,
                    vvec3_add_scaled(vquat_vector(move), impulse, shares[end] * move.w), move.w);
    }
}

/* The rows are too many and too short for the processor to find its own way along them. */
LANE_INLINE void fetch_rows(const run_contacts *contacts, size_t at) {
    const void *rows[] = {contacts->slots[0],    contacts->slots[1],   contacts->along[0],
                          contacts->along[1],    contacts->normal[0],  contacts->normal[1],
                          contacts->normal[2],   contacts->gap,        contacts->mass,
                          contacts->normal_mass, contacts->give[0],    contacts->give[1],
                          contacts->impulse[0],  contacts->impulse[1], contacts->impulse[2]};
#pragma GCC unroll 16
    for (size_t row = 0; row < MANE_COUNT(rows); row++) {
        __builtin_prefetch((const float *)rows[row] + at);
    }
}

static void solve_batch(shared_point *points, friction_law law, contact_run *run, size_t first,
                        size_t end) {
    run_contacts *contacts = &run->contacts;
    size_t vectors = batch_vectors(end - first);
    int32_t slots[2][BATCH_PAIRS];
    vint real[BATCH_VECTORS];
    contact_step steps[BATCH_VECTORS];
    for (size_t v = 0, at = first; v < vectors; v++, at += LANES) {
        real[v] = lane_numbers() < (int32_t)(end - at);
        for (size_t side = 0; side < 2; side++) {
            vint_store(slots[side] + v * LANES,
                       vint_select(real[v], vint_load(contacts->slots[side] + at),
                                   vint_all(run->idle_slot)));
        }
    }
    for (size_t side = 0; side < 2; side++) {
        for (size_t v = 0; v < vectors; v++) {
            slot_offsets offsets = offsets_of(slots[side] + v * LANES, SHARED_FLOATS);
            steps[v].move[side][0] = pick_quads(&points[0].move, &offsets);
            steps[v].move[side][1] = pick_quads(&points[1].move, &offsets);
        }
    }
    for (size_t v = 0; v < vectors; v++) {
        press(contacts, first + v * LANES, &steps[v]);
        if (v * LANES % MAX_LANES == 0 && first + v * LANES + FETCHED_AHEAD < contacts->count) {
            fetch_rows(contacts, first + v * LANES + FETCHED_AHEAD);
        }
    }
    for (size_t v = 0; v < vectors; v++) {
        rub(law, contacts, first + v * LANES, real[v], &steps[v]);
    }
    for (size_t v = 0; v < vectors; v++) {
        move_side(points, slots[0] + v * LANES, contacts, 0, first + v * LANES, &steps[v]);
        move_side(points, slots[1] + v * LANES, contacts, 1, first + v * LANES, &steps[v]);
    }
}

void KERNEL(solve_contacts)(const simulation *sim, contact_run *run) {
    const hair_contact_settings *set = &sim->settings.hair_contact;
    float damping = VISCOUS_FRICTION * set->friction * sim->settings.solver.h;
    friction_law law = {set->friction, set->coulomb ? -1 : damping / (1 + damping)};
    shared_point *points = sim->shared.points;
    for (size_t colour = 0, first = 0; colour < run->colour_count; colour++) {
        size_t end = run->contacts.colour_end[colour];
        for (size_t at = first; at < end; at += BATCH_PAIRS) {
            solve_batch(points, law, run, at, end);
        }
        first = end;
    }
}
