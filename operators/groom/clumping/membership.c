/* Chooses the centres and assigns each strand to a clump, once, in the rest pose. */
#include "clumping.h"

#include "math/random.h"
#include "spatial/point_search.h"
#include "strands/mirror.h"
#include "strands/rest_pose.h"

enum { BY_FIBRE_LENGTH, ALWAYS, WITHIN_RADIUS };

/* A centre whose tip leans by less than this fraction of its chord counts as upright. */
#define LEAST_LEAN 0.05f

typedef struct membership {
    const mane_call *call;
    curves_view hair, source;
    int32_t seed, selection;
    per_strand radius, fly_away;
    const float *lengths; /* of the hair, if `selection` takes them */
    /* A strand joins only a centre with the same values. Each pair is set or NULL together. */
    const int32_t *hair_part, *source_part;
    const int32_t *hair_parent, *source_parent;

    int32_t *centres; /* strands of `source`, rising */
    size_t centre_count;
    vec3 *centre_roots, *centre_tips;
    point_search search;
    int32_t *clump_of, *clump_id;
} membership;

/* A strand's random priority as a candidate centre. Fly-aways are those that rank last, so changing
 * `fly_away` leaves nearly all centres in place. */
static uint32_t rank_of(const membership *m, size_t strand) {
    return (uint32_t)(random_bits(m->seed, curve_id(&m->hair, strand), STREAM_RANK) >> 32);
}

static bool takes_part(const membership *m, size_t strand) {
    double fly_away = per_strand_at(m->fly_away, strand);
    return curve_point_count(&m->hair, strand) > 0 &&
           (fly_away == 0 || rank_of(m, strand) < (1 - fly_away) * 0x1p32);
}

/* Sorts the strands by a stable radix sort. Each key is rank << 32 | index. */
static uint64_t *sort_by_rank(mane_call *call, const membership *m) {
    size_t count = m->hair.curve_count;
    uint64_t *keys = mane_scratch(call, count, sizeof *keys);
    uint64_t *sorted = mane_scratch(call, count, sizeof *sorted);
    if (!keys || !sorted) {
        return NULL;
    }
    for (size_t strand = 0; strand < count; strand++) {
        keys[strand] = (uint64_t)rank_of(m, strand) << 32 | strand;
    }
    for (int shift = 32; shift < 64; shift += 8) {
        size_t next[UINT8_MAX + 2] = {0};
        for (size_t i = 0; i < count; i++) {
            next[1 + (uint8_t)(keys[i] >> shift)]++;
        }
        for (size_t digit = 1; digit <= UINT8_MAX; digit++) {
            next[digit] += next[digit - 1];
        }
        for (size_t i = 0; i < count; i++) {
            sorted[next[(uint8_t)(keys[i] >> shift)]++] = keys[i];
        }
        uint64_t *spare = keys;
        keys = sorted;
        sorted = spare;
    }
    mane_scratch_free(call, sorted);
    return keys;
}

typedef enum candidacy { FREE, COVERED, CHOSEN } candidacy;

typedef struct covering {
    const int32_t *parent;
    size_t centre;
    uint8_t *candidacy;
} covering;

static void cover(void *user, neighbour strand) {
    const covering *c = user;
    if (c->candidacy[strand.index] == FREE &&
        (!c->parent || c->parent[strand.index] == c->parent[c->centre])) {
        c->candidacy[strand.index] = COVERED;
    }
}

/* Poisson-disk sampling by dart throwing: in random order, a strand becomes a centre unless one
 * lies within the radius. So centres are further apart than that, and every strand has one within
 * it. */
static bool choose_centres(mane_call *call, membership *m) {
    size_t count = m->hair.curve_count;
    const vec3 *roots = m->hair.roots;
    const uint64_t *order = sort_by_rank(call, m);
    covering c = {.parent = m->hair_parent, .candidacy = mane_scratch(call, count, 1)};
    point_search strands;
    if (!order || !c.candidacy || !build_point_search(call, roots, m->hair_part, count, &strands)) {
        return false;
    }
    memset(c.candidacy, FREE, count);
    for (size_t i = 0; i < count; i++) {
        c.centre = (uint32_t)order[i];
        if (c.candidacy[c.centre] == FREE && takes_part(m, c.centre)) {
            c.candidacy[c.centre] = CHOSEN;
            point_query around = {.at = roots[c.centre],
                                  .radius = per_strand_at(m->radius, c.centre),
                                  .group = m->hair_part ? m->hair_part[c.centre] : 0};
            visit_points(&strands, &around, cover, &c);
        }
    }
    for (size_t strand = 0; strand < count; strand++) {
        if (c.candidacy[strand] == CHOSEN) {
            m->centres[m->centre_count++] = (int32_t)strand;
        }
    }
    free_point_search(call, &strands);
    return true;
}

static void take_every_centre(membership *m) {
    for (size_t curve = 0; curve < m->source.curve_count; curve++) {
        if (curve_point_count(&m->source, curve) > 0) {
            m->centres[m->centre_count++] = (int32_t)curve;
        }
    }
}

static bool index_centres(mane_call *call, membership *m) {
    m->centre_roots = mane_scratch(call, m->centre_count, sizeof(vec3));
    m->centre_tips = mane_scratch(call, m->centre_count, sizeof(vec3));
    int32_t *parts = mane_scratch(call, m->centre_count, sizeof *parts);
    strand_outlines outlines = {{m->source, m->centres, .selection_count = m->centre_count},
                                m->centre_roots,
                                .tips = m->centre_tips};
    if (!m->centre_roots || !m->centre_tips || !parts || !outline_strands(call, &outlines)) {
        return false;
    }
    for (size_t i = 0; i < m->centre_count; i++) {
        parts[i] = m->source_part ? m->source_part[m->centres[i]] : 0;
    }
    return build_point_search(call, m->centre_roots, parts, m->centre_count, &m->search);
}

static bool outline_hair(mane_call *call, membership *m) {
    size_t count = m->hair.curve_count;
    strand_outlines outlines = {.pass.curves = m->hair,
                                .roots = mane_scratch(call, count, sizeof(vec3))};
    if (m->selection == BY_FIBRE_LENGTH) {
        m->lengths = outlines.lengths = mane_scratch(call, count, sizeof(float));
    }
    m->hair.roots = outlines.roots;
    return !mane_stopped(call) && outline_strands(call, &outlines);
}

typedef struct applicant {
    const membership *m;
    size_t strand;
} applicant;

static bool shares_parent(const void *user, int32_t centre) {
    const applicant *a = user;
    return a->m->source_parent[a->m->centres[centre]] == a->m->hair_parent[a->strand];
}

static point_query query_for(const applicant *asking) {
    const membership *m = asking->m;
    return (point_query){.at = strand_root(&m->hair, asking->strand),
                         .radius = m->selection == ALWAYS ? INFINITY
                                   : m->selection == WITHIN_RADIUS
                                       ? per_strand_at(m->radius, asking->strand)
                                       : m->lengths[asking->strand],
                         .group = m->hair_part ? m->hair_part[asking->strand] : 0,
                         .accept = m->hair_parent ? shares_parent : NULL,
                         .user = asking};
}

static void assign_strands(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const membership *m = user;
    query_bundle bundle = {.wanted = 1};
    applicant applicants[BUNDLE_SIZE] = {0};
    for (size_t strand = begin; strand < end;) {
        for (bundle.count = 0; bundle.count < BUNDLE_SIZE && strand < end; strand++) {
            m->clump_of[strand] = m->clump_id[strand] = NO_CLUMP;
            if (takes_part(m, strand)) {
                applicants[bundle.count] = (applicant){m, strand};
                bundle.queries[bundle.count] = query_for(&applicants[bundle.count]);
                bundle.count++;
            }
        }
        search_bundle(m->call, &m->search, &bundle);
        for (size_t i = 0; i < bundle.count; i++) {
            if (bundle.found_counts[i]) {
                int32_t index = m->clump_of[applicants[i].strand] = bundle.found[i][0].index;
                m->clump_id[applicants[i].strand] = curve_id(&m->source, (size_t)m->centres[index]);
            }
        }
    }
}

static bool part_has_centre(const membership *m, size_t strand) {
    point_query anywhere = {
        .at = strand_root(&m->hair, strand), .radius = INFINITY, .group = m->hair_part[strand]};
    neighbour nearest;
    return find_nearest_points(&m->search, &anywhere, 1, &nearest) > 0;
}

static void warn_of_parts_without_centres(mane_call *call, const membership *m) {
    size_t stranded = 0;
    int32_t example = 0;
    for (size_t strand = 0; m->hair_part && strand < m->hair.curve_count; strand++) {
        if (m->clump_of[strand] == NO_CLUMP && takes_part(m, strand) &&
            !part_has_centre(m, strand)) {
            stranded++;
            example = m->hair_part[strand];
        }
    }
    if (stranded > 0) {
        mane_report(call, MANE_WARNING,
                    "%zu of %zu strands stay unclumped, because their part (such as %d) has no "
                    "centre; comb the centres with the hair's parting, or turn obey_parting off",
                    stranded, m->hair.curve_count, example);
    }
}

/* The direction in which a centre leans, in the skin's tangent plane. It is the flattening axis at
 * the root. Transported along a combed strand it comes to face the skin, so that flat clumps lie on
 * it like ribbons. */
static vec2 lean_of(const membership *m, size_t centre) {
    vec3 chord = vec3_sub(m->centre_tips[centre], m->centre_roots[centre]);
    vec3 local = quat_rotate(quat_conjugate(m->source.root_frame[m->centres[centre]]), chord);
    float lean = sqrtf(local.x * local.x + local.y * local.y);
    return lean > LEAST_LEAN * vec3_length(chord) ? (vec2){local.x / lean, local.y / lean}
                                                  : (vec2){1, 0};
}

static bool keep_membership(mane_call *call, membership *m) {
    mane_value *binding = mane_create(call, MANE_RECORD);
    m->clump_of = add_ints(call, binding, MANE_CURVE, "clump", m->hair.curve_count);
    m->clump_id = add_ints(call, binding, MANE_CURVE, "clump_id", m->hair.curve_count);
    int32_t *source_count = add_ints(call, binding, MANE_WHOLE, "source_count", 1);
    int32_t *centres = add_ints(call, binding, CLUMP_DOMAIN, "centre", m->centre_count);
    vec2 *lean = mane_add(call, binding, CLUMP_DOMAIN, "lean", MANE_F32, 2, m->centre_count);
    if (!m->clump_of || !m->clump_id || !source_count || !centres || !lean) {
        return false;
    }
    *source_count = (int32_t)m->source.curve_count;
    for (size_t i = 0; i < m->centre_count; i++) {
        centres[i] = m->centres[i];
        lean[i] = lean_of(m, i);
    }
    if (!mane_parallel_for(call, m->hair.curve_count, STRANDS_PER_TASK, assign_strands, m)) {
        return false;
    }
    warn_of_parts_without_centres(call, m);
    return bind_mirror(call, binding, m->hair.value) && mane_keep(call, binding);
}

static const int32_t *earlier_clumps(mane_call *call, const curves_view *curves, const char *port) {
    const mane_array *ids = mane_get(call, curves->value, MANE_CURVE, "clump_id");
    if (!ids || ids->scalar != MANE_I32 || ids->components != 1) {
        mane_fail(call,
                  "within_clumps: %s has no `clump_id`; pass it through a coarser clumping "
                  "node first",
                  port);
        return NULL;
    }
    return ids->data;
}

bool bind_clumps(mane_call *call) {
    const mane_value *given = mane_input(call, "clumps");
    const mane_value *hair = mane_input(call, "hair");
    if (!both_in_rest_pose(call, &hair, &given, "clumps")) {
        return false;
    }
    membership m = {.call = call,
                    .hair = view_curves(call, hair),
                    .seed = mane_param_int(call, "seed"),
                    .selection = mane_param_int(call, "clump_selection")};
    if (!read_per_strand(call, hair, "clump_radius", &m.radius) ||
        !read_per_strand(call, hair, "fly_away", &m.fly_away) ||
        !view_framed_curves(call, given ? given : m.hair.value, &m.source)) {
        return false;
    }
    if (mane_param_bool(call, "obey_parting") && m.hair.part && m.source.part) {
        m.hair_part = m.hair.part;
        m.source_part = m.source.part;
    }
    if (mane_param_bool(call, "within_clumps")) {
        m.hair_parent = earlier_clumps(call, &m.hair, "hair");
        m.source_parent = earlier_clumps(call, &m.source, "clumps");
    }
    m.centres = mane_scratch(call, m.source.curve_count, sizeof *m.centres);
    if (!m.centres || !outline_hair(call, &m)) {
        return false;
    }
    if (given) {
        take_every_centre(&m);
    } else if (!choose_centres(call, &m)) {
        return false;
    }
    return index_centres(call, &m) && keep_membership(call, &m);
}
