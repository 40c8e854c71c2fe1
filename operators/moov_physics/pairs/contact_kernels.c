#include "contact_kernels.h"

#include "segment_pairs.h"

#include "common/lanes_compress.h"

/* In cm/s: how fast overlapping strands part. */
#define PARTING_SPEED 20.0f
/* Segments whose directions have a squared sine below this lie side by side. */
#define SIDE_BY_SIDE 0.05f
/* Per second and unit of the coefficient, where friction only damps. */
#define VISCOUS_FRICTION 200.0f

LANE_INLINE vvec3 load_rows(run_floats rows[3], size_t at) {
    return (vvec3){vfloat_load(rows[0] + at), vfloat_load(rows[1] + at), vfloat_load(rows[2] + at)};
}

LANE_INLINE void store_rows(run_floats rows[3], size_t at, vvec3 v) {
    vfloat_store(rows[0] + at, v.x);
    vfloat_store(rows[1] + at, v.y);
    vfloat_store(rows[2] + at, v.z);
}

LANE_INLINE void append_rows(run_floats rows[3], size_t at, vvec3 v, chosen_lanes chosen) {
    append_floats(rows[0] + at, v.x, chosen);
    append_floats(rows[1] + at, v.y, chosen);
    append_floats(rows[2] + at, v.z, chosen);
}

/* ---- Finding --------------------------------------------------------------------------------- */

/* What is worked out for a vector of pairs, beyond where they are nearest. */
typedef struct meeting {
    vvec3 normal;
    vfloat gap, mass, give[2];
    vint touching;
} meeting;

LANE_INLINE vvec3 contact_normal(const segment_pairs *pair) {
    vvec3 normal = vvec3_scale(pair->apart, 1 / pair->distance);
    vint coincide = pair->distance < 1e-5f;
    if (vint_any(coincide)) {
        vvec3 askew = vvec3_add(pair->side[1].run, vvec3_all((vec3){0.003f, 0.005f, 0.007f}));
        vvec3 across =
            vvec3_normalize_or(vvec3_cross(pair->side[0].run, askew), vvec3_all((vec3){1, 0, 0}));
        normal = vvec3_select(coincide, across, normal);
    }
    return normal;
}

LANE_INLINE vvec3 nearest_move(const vquat move[2], vfloat along) {
    return vvec3_lerp(vquat_vector(move[0]), vquat_vector(move[1]), along);
}

/* How far a unit impulse moves the nearest point. */
LANE_INLINE vfloat give_of(const segments *side) {
    vfloat rest = 1 - side->along;
    return rest * rest * side->move[0].w + side->along * side->along * side->move[1].w;
}

LANE_INLINE void meet(const segment_pairs *pair, float radius, float least_gap, meeting *out) {
    const segments *a = &pair->side[0];
    const segments *b = &pair->side[1];
    out->normal = contact_normal(pair);
    out->give[0] = give_of(a);
    out->give[1] = give_of(b);
    /* Next to a held point, the free one would be levered far. */
    vfloat lightest =
        vfloat_max(vfloat_max(a->move[0].w, a->move[1].w), vfloat_max(b->move[0].w, b->move[1].w));
    out->mass = 1 / vfloat_max(out->give[0] + out->give[1], lightest / 4);
    vfloat closing = vvec3_dot(
        out->normal, vvec3_sub(nearest_move(b->move, b->along), nearest_move(a->move, a->along)));
    vfloat gap = vfloat_max(pair->distance - 2 * radius, vfloat_all(least_gap));
    /* Strands that are pressed together hard are held, but not prised apart. */
    out->gap = vfloat_max(gap, vfloat_min(closing - radius, (vfloat){0}));
    /* Those that nearly touch may be pushed together by others. */
    out->touching = out->gap - closing < radius / 8;
}

/* The slot beyond the end where the segment is nearest, if the strand goes on; else its own. */
LANE_INLINE vint slot_beyond(const segments *side, vint slots) {
    vint backwards = (side->along == 0) & (side->start[0].w > 0);
    vint onwards = (side->along == 1) & (side->start[1].w > 0);
    return slots + backwards + (onwards & 2);
}

/* Whether the strand comes nearer still out there. Such a contact belongs to the next segment;
 * here its tilted normal would trip a sliding strand. */
LANE_INLINE vint continues_nearer(const segment_pairs *pair, size_t side, vvec3 normal,
                                  vvec3 beyond) {
    const segments *own = &pair->side[side];
    vvec3 run = vvec3_sub(beyond, vvec3_select(own->along == 1, vquat_vector(own->start[1]),
                                               vquat_vector(own->start[0])));
    vint side_by_side = pair->squared_area <
                        SIDE_BY_SIDE * pair->side[0].squared_length * pair->side[1].squared_length;
    vfloat allowance = vfloat_select(side_by_side, vfloat_all(SIDE_BY_SIDE), vfloat_all(1e-6f));
    vfloat slope = vvec3_dot(run, normal);
    return (side ? slope > 0 : slope < 0) & (slope * slope > allowance * vvec3_dot(run, run));
}

LANE_INLINE void leave_to_next_segments(const shared_point *points, const int32_t *slots,
                                        size_t side, size_t vectors, const segment_pairs *batch,
                                        meeting *met) {
    int32_t beyond[BATCH_PAIRS];
    for (size_t v = 0; v < vectors; v++) {
        vint_store(beyond + v * LANES,
                   slot_beyond(&batch[v].side[side], vint_load(slots + v * LANES)));
    }
    for (size_t v = 0; v < vectors; v++) {
        slot_offsets offsets = offsets_of(beyond + v * LANES, SHARED_FLOATS);
        vvec3 place = vquat_vector(pick_quads(&points->start, &offsets));
        met[v].touching &= (vint_load(beyond + v * LANES) == vint_load(slots + v * LANES)) |
                           ~continues_nearer(&batch[v], side, met[v].normal, place);
    }
}

/* Appends those of a vector of pairs that touch or carry a load, and lie before `end`. */
LANE_INLINE void append_contacts(contact_run *run, size_t at, size_t end, const segment_pairs *pair,
                                 const meeting *met) {
    run_pairs *pairs = &run->pairs;
    run_contacts *contacts = &run->contacts;
    vvec3 carried = load_rows(pairs->carried, at);
    vint wanted =
        (met->touching | (vvec3_dot(carried, carried) > 0)) & (met->give[0] + met->give[1] > 0);
    chosen_lanes chosen = choose_lanes(vint_bits(wanted) & first_lanes(end - at));
    size_t next = contacts->count;
#pragma GCC unroll 2
    for (size_t side = 0; side < 2; side++) {
        append_ints(contacts->slots[side] + next, vint_load(pairs->slots[side] + at), chosen);
        append_floats(contacts->along[side] + next, pair->side[side].along, chosen);
        append_floats(contacts->give[side] + next, met->give[side], chosen);
    }
    append_ints(contacts->pair + next, lane_numbers() + (int32_t)at, chosen);
    append_rows(contacts->normal, next, met->normal, chosen);
    append_floats(contacts->gap + next, met->gap, chosen);
    append_floats(contacts->mass + next, met->mass, chosen);
    append_rows(contacts->impulse, next, carried, chosen);
    contacts->count = next + chosen.count;
}

static void find_in_batch(const simulation *sim, contact_run *run, size_t at, size_t end) {
    const shared_point *points = sim->shared.points;
    const int32_t *slots[] = {run->pairs.slots[0] + at, run->pairs.slots[1] + at};
    float radius = sim->settings.hair_contact.radius;
    float least_gap = -PARTING_SPEED * sim->settings.solver.h;
    size_t vectors = batch_vectors(end - at);
    segment_pairs batch[BATCH_VECTORS];
    meeting met[BATCH_VECTORS];
    measure_pairs(points, slots, vectors, batch);
    for (size_t v = 0; v < vectors; v++) {
        meet(&batch[v], radius, least_gap, &met[v]);
    }
    leave_to_next_segments(points, slots[0], 0, vectors, batch, met);
    leave_to_next_segments(points, slots[1], 1, vectors, batch, met);
    for (size_t v = 0; v < vectors; v++) {
        append_contacts(run, at + v * LANES, end, &batch[v], &met[v]);
    }
}

/* The share of a push along the normal that a mesh behind the side's nearer end takes. */
LANE_INLINE vfloat borne_share(const quad *support, run_contacts *contacts, size_t side,
                               size_t at) {
    if (!support) {
        return (vfloat){0};
    }
    int32_t nearer[LANES];
    vint slots = vint_load(contacts->slots[side] + at);
    vint_store(nearer, slots - (vfloat_load(contacts->along[side] + at) > 0.5f));
    slot_offsets offsets = offsets_of(nearer, 4);
    vfloat facing =
        vvec3_dot(vquat_vector(pick_quads(support, &offsets)), load_rows(contacts->normal, at));
    facing = vfloat_clamp(side ? facing : -facing, 0, 1);
    return facing * facing;
}

/* A strand that lay on a mesh and gave way would be pushed back up, through the one on top. */
static void lean_on_meshes(const simulation *sim, run_contacts *contacts) {
    for (size_t side = 0; side < 2; side++) {
        vint_store(contacts->slots[side] + contacts->count, (vint){0});
    }
    for (size_t at = 0; at < contacts->count; at += LANES) {
        vfloat give = {0};
        for (size_t side = 0; side < 2; side++) {
            vfloat borne = borne_share(sim->shared.support, contacts, side, at);
            give += vfloat_load(contacts->give[side] + at) * (1 - borne);
            vfloat_store(contacts->give[side] + at, borne);
        }
        vfloat mass = vfloat_load(contacts->mass + at);
        vfloat borne = vfloat_load(contacts->give[0] + at) + vfloat_load(contacts->give[1] + at);
        vfloat_store(contacts->normal_mass + at,
                     vfloat_select(borne > 0, vfloat_min(1 / give, 2 * mass), mass));
    }
}

static void find_contacts(const simulation *sim, contact_run *run) {
    run->contacts.count = 0;
    for (size_t colour = 0, first = 0; colour < run->colour_count; colour++) {
        size_t end = run->pairs.colour_end[colour];
        for (size_t at = first; at < end; at += BATCH_PAIRS) {
            find_in_batch(sim, run, at, end);
        }
        run->contacts.colour_end[colour] = (uint16_t)run->contacts.count;
        first = end;
    }
    lean_on_meshes(sim, &run->contacts);
}

/* ---- Solving --------------------------------------------------------------------------------- */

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
    }
    for (size_t v = 0; v < vectors; v++) {
        rub(law, contacts, first + v * LANES, real[v], &steps[v]);
    }
    for (size_t v = 0; v < vectors; v++) {
        move_side(points, slots[0] + v * LANES, contacts, 0, first + v * LANES, &steps[v]);
        move_side(points, slots[1] + v * LANES, contacts, 1, first + v * LANES, &steps[v]);
    }
}

static void solve_contacts(const simulation *sim, contact_run *run) {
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

const contact_kernels KERNEL(contact_kernels) = {find_contacts, solve_contacts};
