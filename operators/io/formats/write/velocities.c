/* A `velocity` that geometry carries is exact at its source, but no node after that updates it: a
 * moving transform, a merge with other hair or animated noise all leave it wrong. So it is kept
 * only for the strands whose motion bears it out. */
#include "write/velocities.h"

#include "list.h"
#include "motion/cuts.h"
#include "write/difference.h"

#include <stdlib.h>

enum { POINT_GRAIN = 1 << 16, STRAND_GRAIN = 1 << 12 };

/* The share of its motion that a carried velocity may leave unexplained. Tips may bounce and turn
 * within a frame, and roots seldom do. */
#define ROOT_TOLERANCE 0.02f
#define STRAND_TOLERANCE 0.2f

const vec3 *own_velocities(const mane_call *call, const mane_value *geometry) {
    const mane_array *own = mane_get(call, geometry, MANE_POINT, "velocity");
    return own && own->scalar == MANE_F32 && own->components == 3 ? own->data : NULL;
}

bool is_continuous(const mane_call *call, const mane_value *geometry, const mane_value *other) {
    return other && points_correspond(call, geometry, other) && !cut_between(call, geometry, other);
}

/* ---- The same points ------------------------------------------------------------------------- */

typedef struct measuring {
    const vec3 *from, *to;
    float rate;
    vec3 *velocity;
    const vec3 *own, *own_there; /* the carried velocities; the latter may be the former */
    const int32_t *offsets;      /* NULL when each point stands alone */
} measuring;

static void difference_points(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const measuring job = *(const measuring *)user;
    for (size_t i = begin; i < end; i++) {
        job.velocity[i] = vec3_scale(vec3_sub(job.to[i], job.from[i]), job.rate);
    }
}

/* The mean velocity over a step lies between the velocities at its ends. */
static float unexplained_speed(const measuring *job, size_t point) {
    vec3 middle = vec3_lerp(job->own[point], job->own_there[point], 0.5f);
    float reach = vec3_distance(job->own[point], middle);
    return max_float(vec3_distance(job->velocity[point], middle) - reach, 0);
}

/* Zeros are a placeholder: for all points on a simulation's first frame, for roots after a cut. */
static bool is_borne_out(const measuring *job, size_t root, size_t end) {
    float speed = 0;
    float unexplained = 0;
    bool stated = false;
    for (size_t i = root; i < end; i++) {
        speed += vec3_length(job->velocity[i]);
        unexplained += unexplained_speed(job, i);
        stated |= vec3_dot(job->own[i], job->own[i]) > 0;
    }
    bool root_left_out = vec3_length(job->own[root]) == 0 && vec3_length(job->velocity[root]) > 0;
    return stated && !root_left_out && unexplained <= STRAND_TOLERANCE * speed &&
           unexplained_speed(job, root) <= ROOT_TOLERANCE * speed / (float)(end - root);
}

static void keep_true_velocities(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const measuring *job = user;
    for (size_t i = begin; i < end; i++) {
        size_t root = job->offsets ? (size_t)job->offsets[i] : i;
        size_t past = job->offsets ? (size_t)job->offsets[i + 1] : i + 1;
        if (past > root && is_borne_out(job, root, past)) {
            memcpy(job->velocity + root, job->own + root, (past - root) * sizeof(vec3));
        }
    }
}

/* One pose that states velocities has no motion to check them against. */
static bool is_one_pose(const mane_call *call, const mane_value *a, const mane_value *b) {
    return same_or_both_absent(call, a, b, MANE_POINT, "P") &&
           same_or_both_absent(call, a, b, MANE_POINT, "velocity");
}

static const mane_value *measure(mane_call *call, const mane_value *geometry, neighbour a,
                                 neighbour b, bool keeps_own, bool as_difference) {
    const vec3 *own = keeps_own ? own_velocities(call, geometry) : NULL;
    if (own && is_one_pose(call, geometry, a.geometry)) {
        return geometry;
    }
    bool a_is_earlier = a.frames_later < b.frames_later;
    difference motion = {mane_get(call, (a_is_earlier ? a : b).geometry, MANE_POINT, "P"),
                         mane_get(call, (a_is_earlier ? b : a).geometry, MANE_POINT, "P"),
                         (float)(call->scene->fps / fabs(a.frames_later - b.frames_later))};
    if (as_difference && !own) {
        return with_difference(call, geometry, motion);
    }
    size_t count = array_count(call, geometry, MANE_POINT, "P");
    const vec3 *own_there = own_velocities(call, a.geometry);
    bool is_hair = value_is(call, geometry, MANE_CURVES);
    mane_value *moving = mane_copy(call, geometry);
    measuring job = {.from = motion.from->data,
                     .to = motion.to->data,
                     .rate = motion.rate,
                     .velocity = add_vec3s(call, moving, MANE_POINT, "velocity", count),
                     .own = own,
                     .own_there = own_there ? own_there : own,
                     .offsets = is_hair ? view_curves(call, geometry).offsets : NULL};
    size_t runs = is_hair ? view_curves(call, geometry).curve_count : count;
    return job.velocity && mane_parallel_for(call, count, POINT_GRAIN, difference_points, &job) &&
                   (!own || mane_parallel_for(call, runs, STRAND_GRAIN, keep_true_velocities, &job))
               ? moving
               : NULL;
}

/* ---- Other strands --------------------------------------------------------------------------- */

typedef struct labelled {
    int32_t id, curve;
} labelled;

static int compare_ids(const void *a, const void *b) {
    int32_t ids[] = {((const labelled *)a)->id, ((const labelled *)b)->id};
    return (ids[0] > ids[1]) - (ids[0] < ids[1]);
}

static bool ids_are_indices(const curves_view *curves) {
    size_t i = 0;
    while (i < curves->curve_count && curve_id(curves, i) == (int32_t)i) {
        i++;
    }
    return i == curves->curve_count;
}

static float root_spacing(const curves_view *curves, size_t curve) {
    return curve_point_count(curves, curve) && curve_point_count(curves, curve - 1)
               ? vec3_distance(curves->P[curves->offsets[curve]],
                               curves->P[curves->offsets[curve - 1]])
               : 0;
}

/* Ids that only count the strands shift when one is taken out, and the roots' spacing shows it. */
static bool ids_name_the_same_strands(const curves_view *a, const curves_view *b) {
    if (a->curve_count == b->curve_count || !ids_are_indices(a) || !ids_are_indices(b)) {
        return true;
    }
    size_t common = a->curve_count < b->curve_count ? a->curve_count : b->curve_count;
    size_t changed = 0;
    for (size_t i = 1; i < common; i++) {
        changed += fabsf(root_spacing(a, i) - root_spacing(b, i)) > 0.2f * root_spacing(a, i);
    }
    return 50 * changed <= common;
}

/* A strand whose own point count changes moves as its root does. */
static void measure_strand(const curves_view *here, size_t curve, const curves_view *there,
                           size_t match, float rate, vec3 *velocity) {
    size_t count = curve_point_count(here, curve);
    bool alike = count == curve_point_count(there, match);
    const vec3 *from = here->P + here->offsets[curve];
    const vec3 *to = there->P + there->offsets[match];
    for (size_t i = 0; i < count; i++) {
        size_t at = alike ? i : 0;
        velocity[(size_t)here->offsets[curve] + i] = vec3_scale(vec3_sub(to[at], from[at]), rate);
    }
}

/* Measures the strands that `other` has too, and marks them in `found`. */
static bool measure_by_id(mane_call *call, const curves_view *here, neighbour other, bool *found,
                          vec3 *velocity) {
    if (!other.geometry || cut_between(call, here->value, other.geometry)) {
        return true;
    }
    curves_view there = view_curves(call, other.geometry);
    labelled *sorted = mane_scratch(call, there.curve_count, sizeof *sorted);
    if (!sorted || !ids_name_the_same_strands(here, &there)) {
        return sorted != NULL;
    }
    for (size_t i = 0; i < there.curve_count; i++) {
        sorted[i] = (labelled){curve_id(&there, i), (int32_t)i};
    }
    qsort(sorted, there.curve_count, sizeof *sorted, compare_ids);
    for (size_t i = 0; i < here->curve_count; i++) {
        const labelled *match = bsearch(&(labelled){.id = curve_id(here, i)}, sorted,
                                        there.curve_count, sizeof *sorted, compare_ids);
        size_t count = match ? curve_point_count(&there, (size_t)match->curve) : 0;
        if (count > 0 && (!found[i] || count == curve_point_count(here, i))) {
            found[i] = true;
            measure_strand(here, i, &there, (size_t)match->curve,
                           (float)(call->scene->fps / other.frames_later), velocity);
        }
    }
    return true;
}

static bool measure_strands(mane_call *call, const mane_value *hair, const neighbour neighbours[2],
                            vec3 *velocity) {
    curves_view here = view_curves(call, hair);
    bool *found = scratch_zeroed(call, here.curve_count, sizeof *found);
    return found && measure_by_id(call, &here, neighbours[1], found, velocity) &&
           measure_by_id(call, &here, neighbours[0], found, velocity);
}

/* Points that neither neighbour has are at rest. */
static const mane_value *measure_changing(mane_call *call, const mane_value *geometry,
                                          const neighbour neighbours[2]) {
    size_t count = array_count(call, geometry, MANE_POINT, "P");
    mane_value *moving = mane_copy(call, geometry);
    vec3 *velocity = add_vec3s(call, moving, MANE_POINT, "velocity", count);
    if (!velocity) {
        return NULL;
    }
    memset(velocity, 0, count * sizeof *velocity);
    return !value_is(call, geometry, MANE_CURVES) ||
                   measure_strands(call, geometry, neighbours, velocity)
               ? moving
               : NULL;
}

const mane_value *with_velocities(mane_call *call, const mane_value *geometry,
                                  const neighbour neighbours[2], velocity_mode mode,
                                  bool as_difference) {
    bool usable[] = {is_continuous(call, geometry, neighbours[0].geometry),
                     is_continuous(call, geometry, neighbours[1].geometry)};
    bool keeps_own = mode == VELOCITIES_AUTO && own_velocities(call, geometry);
    if (mode == VELOCITIES_CENTERED && usable[0] && usable[1]) {
        return measure(call, geometry, neighbours[0], neighbours[1], false, as_difference);
    }
    if (usable[0] || usable[1]) {
        return measure(call, geometry, neighbours[!usable[0]], (neighbour){geometry, 0}, keeps_own,
                       as_difference);
    }
    return keeps_own ? geometry : measure_changing(call, geometry, neighbours);
}
