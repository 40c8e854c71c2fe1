/* Which of a run's pairs touch in this substep, and how. */
#include "contact_run.h"

#include "segment_pairs.h"

#include "simd/lanes_compress.h"

/* In cm/s: how fast overlapping strands part. */
#define PARTING_SPEED 20.0f
/* Segments whose directions have a squared sine below this lie side by side. */
#define SIDE_BY_SIDE 0.05f
/* In radii: how near strands are that others may push together within the substep. One that was
 * missed would sink and be thrown out again, which shows in calm hair. */
#define NEARLY_TOUCHING 0.125f
#define CALM_NEARLY_TOUCHING 2.0f
/* In radii: see find_nearest(). */
#define SOFTNESS 3.0f
/* In spacings: how deep calm strands may sink, at first and in a jam, and where they stop rising.
 */
#define FRESH_ROOM 0.3f
#define JAMMED_ROOM 0.9f
#define RESTING_DEPTH 0.005f
#define RISING_RATE 5.0f
#define RISING_SECONDS 1.5f
/* A spacing, in cm. */
#define NEVER_TOUCHING (-1e9f)
#define FETCHING_PAIRS 1024
/* How far along their rows these are fetched. */
#define PAIRS_AHEAD 192
#define CONTACTS_AHEAD 48

LANE_INLINE void append_rows(run_floats rows[3], size_t at, vvec3 v, chosen_lanes chosen) {
    append_floats(rows[0] + at, v.x, chosen);
    append_floats(rows[1] + at, v.y, chosen);
    append_floats(rows[2] + at, v.z, chosen);
}

/* What is worked out for a vector of pairs, beyond where they are nearest. */
typedef struct meeting {
    vvec3 normal;
    vfloat gap, room, mass, give[2];
    vvec3 approach; /* of the second side to the first */
    vint touching, hard;
    vint elsewhere[2]; /* whether the contact belongs to that side's next segment */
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

/* How far a unit impulse moves the nearest point. */
LANE_INLINE vfloat give_of(const segments *side) {
    vfloat rest = 1 - side->along;
    return rest * rest * side->move[0].w + side->along * side->along * side->move[1].w;
}

/* Calm strands sink into each other as on a spring. They rise again for a while, but ever less,
 * since in a jam the force would grow without end. Returns the gap that the solve is to keep. */
LANE_INLINE vfloat calm_gap(vfloat gap, vfloat spacing, vfloat overlapped, float h, vfloat *room) {
    vfloat depth = vfloat_max(-gap, (vfloat){0});
    vfloat fresh = vfloat_max(1 - overlapped * (1 / RISING_SECONDS), (vfloat){0});
    *room = spacing * (JAMMED_ROOM + (FRESH_ROOM - JAMMED_ROOM) * fresh) - depth;
    vfloat rise =
        vfloat_max(depth - RESTING_DEPTH * spacing, (vfloat){0}) * fresh * (RISING_RATE * h);
    return vfloat_select(gap > 0, gap, vfloat_min(*room, -rise));
}

LANE_INLINE void meet(const settings *set, const contact_run *run, size_t at,
                      const segment_pairs *pair, meeting *out) {
    float radius = set->hair_contact.radius;
    vfloat spacing = vfloat_load(run->pairs.spacing + at);
    const segments *a = &pair->side[0];
    const segments *b = &pair->side[1];
    out->normal = contact_normal(pair);
    out->give[0] = give_of(a);
    out->give[1] = give_of(b);
    /* Next to a held point, the free one would be levered far. */
    vfloat lightest =
        vfloat_max(vfloat_max(a->move[0].w, a->move[1].w), vfloat_max(b->move[0].w, b->move[1].w));
    out->mass = 1 / vfloat_max(out->give[0] + out->give[1], lightest / 4);
    out->approach = vvec3_sub(nearest_move(b->move, b->along), nearest_move(a->move, a->along));
    vfloat closing = vvec3_dot(out->normal, out->approach);
    vfloat gap = pair->distance - spacing;
    if (run->calm) {
        gap = calm_gap(gap, spacing, vfloat_load(run->pairs.overlapped + at), set->solver.h,
                       &out->room);
    }
    gap = vfloat_max(gap, vfloat_all(-PARTING_SPEED * set->solver.h));
    /* Strands that are pressed together hard are held, and prised apart only by what they may have
     * sunk through sliding. */
    vfloat prising = {0};
    if (!run->crowded) {
        vfloat slide = vvec3_length(vvec3_sub_scaled(out->approach, out->normal, closing));
        prising = vfloat_min(slide, vfloat_all(radius)) / 2;
    }
    out->gap = vfloat_max(gap, vfloat_min(closing - radius, -prising));
    out->touching =
        run->calm ? out->gap - vfloat_max(closing, (vfloat){0}) < CALM_NEARLY_TOUCHING * radius
                  : out->gap - closing < NEARLY_TOUCHING * radius;
}

LANE_INLINE vfloat squared_turn(const segments *side, vfloat push) {
    vvec3 swing = vvec3_sub(vquat_vector(side->move[1]), vquat_vector(side->move[0]));
    return (vvec3_dot(swing, swing) + push * push) / side->squared_length;
}

/* A contact errs by how far it slides times how far a segment turns, or is turned by it. */
LANE_INLINE vint is_hard_hit(const segment_pairs *pair, const meeting *met, float radius) {
    vfloat push = vfloat_max(vvec3_dot(met->normal, met->approach) - met->gap, (vfloat){0});
    vfloat turn =
        vfloat_max(squared_turn(&pair->side[0], push), squared_turn(&pair->side[1], push));
    return met->touching & (vvec3_dot(met->approach, met->approach) * turn > radius * radius);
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

LANE_INLINE void look_beyond_joints(const shared_point *points, const int32_t *slots, size_t side,
                                    size_t vectors, const segment_pairs *batch, meeting *met) {
    int32_t beyond[BATCH_PAIRS];
    for (size_t v = 0; v < vectors; v++) {
        vint_store(beyond + v * LANES,
                   slot_beyond(&batch[v].side[side], vint_load(slots + v * LANES)));
    }
    for (size_t v = 0; v < vectors; v++) {
        slot_offsets offsets = offsets_of(beyond + v * LANES, SHARED_FLOATS);
        vvec3 place = vquat_vector(pick_quads(&points->start, &offsets));
        met[v].elsewhere[side] = (vint_load(beyond + v * LANES) != vint_load(slots + v * LANES)) &
                                 continues_nearer(&batch[v], side, met[v].normal, place);
    }
}

/* A strand can slide so far in a substep that the contact comes round the joint. If this segment
 * then stands in its way, it stops it with its flank, a radius short of crossing. */
LANE_INLINE void await_round_the_joint(const segment_pairs *pair, vfloat radius, meeting *met) {
    vint elsewhere = met->elsewhere[0] | met->elsewhere[1];
    vint coming = elsewhere & (vvec3_dot(met->normal, met->approach) > pair->distance - radius);
    if (!vint_any(coming)) {
        return;
    }
    vvec3 flank = pair->apart;
    for (size_t side = 0; side < 2; side++) {
        const segments *own = &pair->side[side];
        vfloat along = vvec3_dot(flank, own->run) / own->squared_length;
        flank = vvec3_select(met->elsewhere[side] & (own->squared_length > 0),
                             vvec3_sub_scaled(flank, own->run, along), flank);
    }
    vvec3 normal = vvec3_normalize_or(flank, met->normal);
    vfloat gap = vfloat_max(vvec3_dot(normal, pair->apart) - radius, (vfloat){0});
    met->normal = vvec3_select(coming, normal, met->normal);
    met->gap = vfloat_select(coming, gap, met->gap);
    met->touching |= coming;
}

/* Appends those of a vector of pairs that touch or carry a load, and lie before `end`. */
LANE_INLINE void append_contacts(contact_run *run, size_t at, size_t end, const segment_pairs *pair,
                                 const meeting *met) {
    run_pairs *pairs = &run->pairs;
    run_contacts *contacts = &run->contacts;
    vvec3 carried = load_rows(pairs->carried, at);
    vint bears = met->touching | (vvec3_dot(carried, carried) > 0);
    vint wanted = (bears | met->hard) & (met->give[0] + met->give[1] > 0);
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
    append_floats(contacts->gap + next, vfloat_select(bears, met->gap, vfloat_all(1e9f)), chosen);
    if (run->calm) {
        append_floats(contacts->room + next, met->room, chosen);
    }
    append_ints(contacts->hard + next, met->hard, chosen);
    append_floats(contacts->mass + next, met->mass, chosen);
    append_rows(contacts->impulse, next, carried, chosen);
    contacts->count = next + chosen.count;
}

/* The rows are too many for the processor to find its own way along them. */
LANE_INLINE void fetch_rows(const contact_run *run, size_t at) {
    const run_pairs *pairs = &run->pairs;
    const run_contacts *contacts = &run->contacts;
    const void *read[] = {pairs->slots[0],   pairs->slots[1],   pairs->spacing,
                          pairs->carried[0], pairs->carried[1], pairs->carried[2]};
    const void *written[] = {
        contacts->slots[0], contacts->slots[1],   contacts->pair,       contacts->along[0],
        contacts->along[1], contacts->normal[0],  contacts->normal[1],  contacts->normal[2],
        contacts->gap,      contacts->mass,       contacts->give[0],    contacts->give[1],
        contacts->hard,     contacts->impulse[0], contacts->impulse[1], contacts->impulse[2]};
#pragma GCC unroll 16
    for (size_t row = 0; row < MANE_COUNT(read); row++) {
        __builtin_prefetch((const float *)read[row] + at % RUN_PAIRS);
    }
#pragma GCC unroll 16
    for (size_t row = 0; row < MANE_COUNT(written); row++) {
        __builtin_prefetch(
            (const float *)written[row] + (contacts->count + CONTACTS_AHEAD) % RUN_PAIRS, 1);
    }
}

static void find_in_batch(const simulation *sim, contact_run *run, size_t at, size_t end) {
    const shared_point *points = sim->shared.points;
    const int32_t *slots[] = {run->pairs.slots[0] + at, run->pairs.slots[1] + at};
    float radius = sim->settings.hair_contact.radius;
    const float *spacing = run->pairs.spacing + at;
    size_t vectors = batch_vectors(end - at);
    segment_pairs batch[BATCH_VECTORS];
    meeting met[BATCH_VECTORS];
    /* A run's first colours meet most of its points for the first time. */
    for (size_t i = BATCH_PAIRS;
         at < FETCHING_PAIRS && i < 2 * (size_t)BATCH_PAIRS && at + i < run->pairs.count; i++) {
        __builtin_prefetch(&points[slots[0][i]].move);
        __builtin_prefetch(&points[slots[1][i]].move);
        __builtin_prefetch(&points[slots[0][i] + 1]);
        __builtin_prefetch(&points[slots[1][i] + 1]);
    }
    measure_pairs(points, slots, vectors, run->calm ? SOFTNESS * radius : 0, batch);
    for (size_t v = 0; v < vectors; v++) {
        meet(&sim->settings, run, at + v * LANES, &batch[v], &met[v]);
    }
    look_beyond_joints(points, slots[0], 0, vectors, batch, met);
    look_beyond_joints(points, slots[1], 1, vectors, batch, met);
    for (size_t v = 0; v < vectors; v++) {
        met[v].hard = run->crowded ? (vint){0} : is_hard_hit(&batch[v], &met[v], radius);
        met[v].touching &= ~(met[v].elsewhere[0] | met[v].elsewhere[1]);
        if (!run->crowded) {
            await_round_the_joint(&batch[v], vfloat_load(spacing + v * LANES) / 2, &met[v]);
        }
        append_contacts(run, at + v * LANES, end, &batch[v], &met[v]);
        if (v * LANES % MAX_LANES == 0) {
            fetch_rows(run, at + v * LANES + PAIRS_AHEAD);
        }
    }
}

/* The share of a push along the normal that a mesh behind the side's nearer end takes. */
LANE_INLINE vfloat borne_share(const int32_t *support, run_contacts *contacts, size_t side,
                               size_t at) {
    if (!support) {
        return (vfloat){0};
    }
    int32_t nearer[LANES];
    vint_store(nearer, vint_load(contacts->slots[side] + at) -
                           (vfloat_load(contacts->along[side] + at) > 0.5f));
    for (size_t lane = 0; lane < LANES; lane++) {
        nearer[lane] = support[nearer[lane]];
    }
    vint packed = vint_load(nearer);
    if (!vint_any(packed != 0)) {
        return (vfloat){0};
    }
    vfloat facing = vvec3_dot(unpack_normal(packed), load_rows(contacts->normal, at));
    facing = vfloat_clamp(side ? facing : -facing, 0, 1);
    return facing * facing;
}

/* A strand that lay on a mesh and gave way would be pushed back up, through the one on top. In calm
 * hair it does not give way, since the push is a load that its own solve meets. */
static void lean_on_meshes(const simulation *sim, run_contacts *contacts) {
    const int32_t *support = sim->shared.calm ? NULL : sim->shared.support;
    for (size_t side = 0; side < 2; side++) {
        vint_store(contacts->slots[side] + contacts->count, (vint){0});
    }
    for (size_t at = 0; at < contacts->count; at += LANES) {
        vfloat give = {0};
        for (size_t side = 0; side < 2; side++) {
            vfloat borne = borne_share(support, contacts, side, at);
            give += vfloat_load(contacts->give[side] + at) * (1 - borne);
            vfloat_store(contacts->give[side] + at, borne);
        }
        vfloat mass = vfloat_load(contacts->mass + at);
        vfloat borne = vfloat_load(contacts->give[0] + at) + vfloat_load(contacts->give[1] + at);
        vfloat_store(contacts->normal_mass + at,
                     vfloat_select(borne > 0, vfloat_min(1 / give, 2 * mass), mass));
    }
}

static void list_hard_hits(run_contacts *contacts) {
    size_t count = 0;
    for (size_t at = 0; at < contacts->count; at += LANES) {
        chosen_lanes chosen = choose_lanes(vint_bits(vint_load(contacts->hard + at)) &
                                           first_lanes(contacts->count - at));
        append_ints(contacts->hard + count, lane_numbers() + (int32_t)at, chosen);
        count += chosen.count;
    }
    contacts->hard_count = count;
}

void KERNEL(fit_spacing)(const simulation *sim, contact_run *run) {
    run_pairs *pairs = &run->pairs;
    vfloat full = vfloat_all(2 * sim->settings.hair_contact.radius);
    for (size_t at = 0; at < pairs->count; at += BATCH_PAIRS) {
        segment_pairs batch[BATCH_VECTORS];
        size_t vectors = batch_vectors(pairs->count - at);
        measure_pairs(sim->shared.groomed,
                      (const int32_t *[]){pairs->slots[0] + at, pairs->slots[1] + at}, vectors, 0,
                      batch);
        for (size_t v = 0; v < vectors; v++) {
            vfloat apart = batch[v].distance;
            vfloat_store(pairs->spacing + at + v * LANES,
                         vfloat_select(apart < CROSSED_AT_REST, vfloat_all(NEVER_TOUCHING),
                                       vfloat_min(apart, full)));
        }
    }
}

void KERNEL(find_contacts)(const simulation *sim, contact_run *run) {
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
    list_hard_hits(&run->contacts);
}
