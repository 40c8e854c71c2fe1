/* Lays each strand, at rest, over the scalp and along the tail. A route depends on the strand's
 * root and id alone, so guides and dense hair agree. */
#include "gather.h"

#include "math/portable_math.h"
#include "math/random.h"
#include "strands/mirror.h"
#include "strands/rest_pose.h"
#include "values/attributes.h"

#define LEAST_POINTS_PER_CROSSING 3

typedef struct routing {
    curves_view hair;
    scalp head;
    tail *tails; /* that the clumps take in turn */
    size_t tail_count;
    section style;
    per_strand lift, reach;
    per_strand length_random, clumping;
    int32_t seed;
    bool all_tied, moves;
    vec3 tie_root;
    quat to_tie_frame;
    vec3 *places;
    quat *turns, *shifts;
    float *along, *tied, *spacing;
    int32_t *locks, *clump_ids, *tail_of;
} routing;

/* A curve that has a skin is followed as it moves. */
static bool follows_curve(mane_call *call) {
    return mane_referred(call, mane_input(call, "curve"), "mesh") != NULL;
}

/* Hair from far away passes over the rest, and so lies outside it. */
static float layer_of(const routing *job, size_t strand) {
    vec3 axis = quat_rotate(job->head.axes, (vec3){0, 0, 1});
    float far = clamp_float(0.5f - 0.5f * vec3_dot(root_normal(&job->hair, strand), axis), 0, 1);
    return lerp_float(far, random_unit(job->seed, curve_id(&job->hair, strand), STREAM_LAYER),
                      0.6f);
}

/* A strand enters the tie on the side that it comes from. */
static float turn_of(const routing *job, const scalp_path *path) {
    vec3 from = quat_rotate(quat_conjugate(job->head.axes),
                            vec3_sub(path->P[path->count - 2], job->head.base));
    float turn = (float)(portable_atan2(from.y, from.x) / (2 * PI));
    return turn - floorf(turn);
}

static vec3 point_on_path(const scalp_path *path, float along) {
    size_t k = 1;
    while (k + 1 < path->count && path->along[k] < along) {
        k++;
    }
    float share = (along - path->along[k - 1]) / (path->along[k] - path->along[k - 1]);
    return vec3_lerp(path->P[k - 1], path->P[k], clamp_float(share, 0, 1));
}

/* On the scalp each clump is a ridge, as a comb leaves it, of its own height. */
static float groove_of(const routing *job, size_t strand, const clump *own) {
    float height = lerp_float(0.55f, 1, random_unit(job->seed, own->id, STREAM_CLUMP_HEIGHT));
    return per_strand_at(job->clumping, strand) * (1 - height * (1 - 0.4f * own->side * own->side));
}

static float length_lost(const routing *job, size_t strand, const clump *own) {
    return per_strand_at(job->length_random, strand) *
           lerp_float(random_unit(job->seed, curve_id(&job->hair, strand), STREAM_TAIL_LENGTH),
                      random_unit(job->seed, own->id, STREAM_CLUMP_LENGTH),
                      0.6f * per_strand_at(job->clumping, strand));
}

static void route_strand(const routing *job, size_t strand) {
    vec3 root = job->hair.roots[strand];
    quat to_root = quat_conjugate(job->hair.root_frame[strand]);
    float layer = layer_of(job, strand);
    float lift = per_strand_at(job->lift, strand);
    scalp_path path;
    walk_scalp(&job->head, root, root_normal(&job->hair, strand), lift * lerp_float(0.2f, 1, layer),
               &path);
    seat place = {turn_of(job, &path), sqrtf(layer)};
    clump own = clump_of(&job->style, place, job->seed);
    size_t chosen = (size_t)own.id % job->tail_count;
    const tail *line = &job->tails[chosen];
    section style = job->style;
    style.length = line->length;
    style.clumping = per_strand_at(job->clumping, strand);
    lower_path(&path, groove_of(job, strand, &own));
    steer_path(&path, tail_point(line, 0, across_tail(&style, place, &own, 0)),
               2 * job->style.radius);
    float to_tie = path.along[path.count - 1];
    float length = to_tie + line->length * (1 - length_lost(job, strand, &own)) *
                                per_strand_at(job->reach, strand);
    size_t count = curve_point_count(&job->hair, strand);
    float step = count > 1 ? length / (float)(count - 1) : 0;
    for (size_t i = 0, point = (size_t)job->hair.offsets[strand]; i < count; i++, point++) {
        float beyond = step * (float)i - to_tie;
        float t = beyond > 0 ? min_float(beyond / line->length, 1) : -1;
        vec3 across = t < 0 ? root : across_tail(&style, place, &own, t);
        vec3 goal = t < 0 ? point_on_path(&path, step * (float)i) : tail_point(line, t, across);
        job->places[point] =
            job->moves && t >= 0 ? across : quat_rotate(to_root, vec3_sub(goal, root));
        job->tied[point] = job->all_tied || beyond < step || i == 0 ? 1 : 0;
        if (job->moves) {
            job->along[point] = t;
        }
    }
    vec3 shift = quat_rotate(job->to_tie_frame, vec3_sub(root, job->tie_root));
    job->shifts[strand] = (quat){shift.x, shift.y, shift.z, to_tie > step ? step / to_tie : 1};
    job->turns[strand] = quat_mul(job->to_tie_frame, job->hair.root_frame[strand]);
    job->spacing[strand] = step;
    job->clump_ids[strand] = own.id;
    job->tail_of[strand] = (int32_t)chosen;
    if (job->locks) {
        job->locks[strand] = lock_of(&job->style, place);
    }
}

static void route_range(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    for (size_t strand = begin; strand < end; strand++) {
        route_strand(user, strand);
    }
}

bool view_centre_lines(mane_call *call, const mane_value *value, size_t most, curves_view *out) {
    if (!view_framed_curves(call, value, out)) {
        return false;
    }
    bool usable = out->curve_count > 0;
    for (size_t k = 0; k < out->curve_count && k < most; k++) {
        usable = usable && curve_point_count(out, k) >= 2;
    }
    return usable ||
           mane_fail(call,
                     "`curve` must be a strand of two or more points, from the tie to the tip");
}

static bool follow_curves(mane_call *call, const mane_value *value, mane_value *binding,
                          routing *job) {
    size_t most = job->style.locks ? 1 : (size_t)job->style.clump_count;
    curves_view lines;
    if (!(value = mane_settle(call, value)) || !view_centre_lines(call, value, most, &lines)) {
        return false;
    }
    job->tail_count = lines.curve_count < most ? lines.curve_count : most;
    if (lines.curve_count > most) {
        mane_report(
            call, MANE_WARNING,
            "`curve` has %zu strands, and the hair follows only the first %zu; use `select` "
            "to choose others",
            lines.curve_count, most);
    }
    job->tails = mane_scratch(call, job->tail_count, sizeof(tail));
    quat *starts = add_table(call, binding, "tail_starts", job->tail_count, sizeof *starts);
    if (!job->tails || !starts || !find_scalp(call, &job->hair, lines.P[0], &job->head)) {
        return false;
    }
    for (size_t k = 0; k < job->tail_count; k++) {
        fit_tail(strand_points(&lines, k), curve_point_count(&lines, k), job->head.axes,
                 &job->tails[k]);
        starts[k] = quat_mul(quat_conjugate(lines.root_frame[k]), job->tails[k].stations[0].frame);
    }
    return true;
}

static bool plan_tail(mane_call *call, const mane_value *curve, mane_value *binding, routing *job) {
    if (curve) {
        return follow_curves(call, curve, binding, job);
    }
    job->tail_count = 1;
    job->tails = mane_scratch(call, 1, sizeof(tail));
    if (!job->tails || !find_scalp(call, &job->hair, param_vec3(call, "tie"), &job->head)) {
        return false;
    }
    shape_tail(call, &job->head, job->style.radius * max_float(job->style.spread, 1), job->tails);
    job->all_tied = mane_param_int(call, "shape") == BUN;
    return true;
}

/* Keeps the strand whose root is nearest to the tie, or -1 if none has a point. */
static bool choose_tie_strand(mane_call *call, mane_value *binding, routing *job) {
    int32_t nearest = -1;
    float least = INFINITY;
    job->to_tie_frame = QUAT_IDENTITY;
    for (size_t strand = 0; strand < job->hair.curve_count; strand++) {
        float squared = vec3_distance_squared(job->hair.roots[strand], job->head.base);
        if (squared < least && curve_point_count(&job->hair, strand) > 0) {
            least = squared;
            nearest = (int32_t)strand;
            job->tie_root = job->hair.roots[strand];
            job->to_tie_frame = quat_conjugate(job->hair.root_frame[strand]);
        }
    }
    return keep_table(call, binding, "tie_strand", &nearest, 1, sizeof nearest);
}

static void warn_if_coarse(mane_call *call, const routing *job) {
    const section *style = &job->style;
    double total = 0;
    for (size_t strand = 0; strand < job->hair.curve_count; strand++) {
        total += job->spacing[strand];
    }
    double spacing = total / (double)job->hair.curve_count;
    if (style->locks && spacing * LEAST_POINTS_PER_CROSSING * (style->locks - 1) >
                            style->radius * style->pitch * 2) {
        mane_report(call, MANE_WARNING,
                    "the points are %.3g %s apart, too far for this braid, so it will look jagged; "
                    "add points with `detail` or raise `pitch`",
                    spacing, call->scene->units);
    }
}

/* Hair that the map of `amount` leaves out keeps its labels, as from the node for another pigtail.
 */
static bool spare_loose_hair(mane_call *call, const routing *job) {
    const curves_view *hair = &job->hair;
    const mane_array *earlier = mane_get(call, hair->value, MANE_POINT, "tied");
    const mane_array *clumps = mane_get(call, hair->value, MANE_CURVE, "clump_id");
    mapped_param amount;
    if (!read_amount(call, hair->value, "amount", &amount)) {
        return false;
    }
    channel map = amount.channel;
    for (size_t strand = 0; has_values(map) && strand < hair->curve_count; strand++) {
        bool is_loose = true;
        for (size_t p = (size_t)hair->offsets[strand]; p < (size_t)hair->offsets[strand + 1]; p++) {
            if (channel_at(map, strand, p, 1) > 0) {
                is_loose = false;
            } else {
                job->tied[p] = earlier ? (float)array_number(earlier, p * earlier->components) : 0;
            }
        }
        if (is_loose) {
            job->clump_ids[strand] =
                clumps ? (int32_t)array_number(clumps, strand * clumps->components) : -1;
        }
        if (is_loose && job->locks) {
            job->locks[strand] = hair->part ? hair->part[strand] : 0;
        }
    }
    return true;
}

static bool add_tables(mane_call *call, mane_value *binding, routing *job) {
    size_t points = job->hair.point_count;
    job->places = add_vec3s(call, binding, MANE_POINT, "place", points);
    job->tied = add_floats(call, binding, MANE_POINT, "tied", points);
    job->along = job->moves ? add_floats(call, binding, MANE_POINT, "along", points) : NULL;
    job->locks = job->style.locks
                     ? add_ints(call, binding, MANE_CURVE, "part", job->hair.curve_count)
                     : NULL;
    job->clump_ids = add_ints(call, binding, MANE_CURVE, "clump_id", job->hair.curve_count);
    job->tail_of = add_ints(call, binding, MANE_CURVE, "tail", job->hair.curve_count);
    job->turns = add_table(call, binding, "turns", job->hair.curve_count, sizeof(quat));
    job->shifts = add_table(call, binding, "shifts", job->hair.curve_count, sizeof(quat));
    job->spacing = mane_scratch(call, job->hair.curve_count, sizeof(float));
    return mane_share(call, binding, MANE_WHOLE, "offsets",
                      mane_get(call, job->hair.value, MANE_WHOLE, "offsets")) &&
           !mane_stopped(call);
}

bool bind_routes(mane_call *call, section style) {
    mane_value *binding = mane_create(call, MANE_RECORD);
    const mane_value *hair = mane_input(call, "hair");
    const mane_value *curve = mane_input(call, "curve");
    style.clump_count = mane_param_int(call, "clump_count");
    routing job = {
        .style = style, .seed = mane_param_int(call, "seed"), .moves = follows_curve(call)};
    bool at_rest = job.moves ? both_in_rest_pose(call, &hair, &curve, "curve")
                             : (hair = in_rest_pose(call, hair)) != NULL;
    if (!at_rest || !view_framed_curves(call, hair, &job.hair) ||
        !(job.hair.roots = gather_roots(call, &job.hair)) ||
        !read_per_strand(call, hair, "lift", &job.lift) ||
        !read_per_strand(call, hair, "reach", &job.reach) ||
        !read_per_strand(call, hair, "length_random", &job.length_random) ||
        !read_per_strand(call, hair, "clumping", &job.clumping) ||
        !plan_tail(call, curve, binding, &job) || !choose_tie_strand(call, binding, &job) ||
        !add_tables(call, binding, &job)) {
        return false;
    }
    if (!mane_parallel_for(call, job.hair.curve_count, 128, route_range, &job)) {
        return false;
    }
    warn_if_coarse(call, &job);
    return spare_loose_hair(call, &job) && bind_mirror(call, binding, hair) &&
           mane_keep(call, binding);
}
