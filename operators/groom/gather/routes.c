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
    tail line;
    section style;
    mapped_param lift, reach;
    float length_random;
    int32_t seed;
    bool all_tied, moves;
    vec3 *places;
    float *along, *tied, *spacing;
    int32_t *locks;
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

static void route_strand(const routing *job, size_t strand) {
    vec3 root = job->hair.roots[strand];
    quat to_root = quat_conjugate(job->hair.root_frame[strand]);
    float layer = layer_of(job, strand);
    float lift = max_float(strand_amount_at(&job->lift, strand), 0);
    scalp_path path;
    walk_scalp(&job->head, root, root_normal(&job->hair, strand), lift * lerp_float(0.2f, 1, layer),
               &path);
    seat place = {turn_of(job, &path), sqrtf(layer)};
    steer_path(&path, tail_point(&job->line, 0, across_tail(&job->style, place, 0)),
               2 * job->style.radius);
    float to_tie = path.along[path.count - 1];
    float lost = job->length_random *
                 random_unit(job->seed, curve_id(&job->hair, strand), STREAM_TAIL_LENGTH);
    float length = to_tie + job->line.length * (1 - lost) *
                                clamp_float(strand_amount_at(&job->reach, strand), 0, 1);
    size_t count = curve_point_count(&job->hair, strand);
    float step = count > 1 ? length / (float)(count - 1) : 0;
    for (size_t i = 0, point = (size_t)job->hair.offsets[strand]; i < count; i++, point++) {
        float beyond = step * (float)i - to_tie;
        float t = beyond > 0 ? min_float(beyond / job->line.length, 1) : -1;
        vec3 across = t < 0 ? root : across_tail(&job->style, place, t);
        vec3 goal =
            t < 0 ? point_on_path(&path, step * (float)i) : tail_point(&job->line, t, across);
        job->places[point] =
            job->moves && t >= 0 ? across : quat_rotate(to_root, vec3_sub(goal, root));
        job->tied[point] = job->all_tied || beyond < step || i == 0 ? 1 : 0;
        if (job->moves) {
            job->along[point] = t;
        }
    }
    job->spacing[strand] = step;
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

bool view_centre_line(mane_call *call, const mane_value *value, curves_view *out) {
    if (!view_framed_curves(call, value, out)) {
        return false;
    }
    out->point_count = out->curve_count > 0 ? curve_point_count(out, 0) : 0;
    return out->point_count >= 2 ||
           mane_fail(call,
                     "`curve` must be a strand of two or more points, from the tie to the tip");
}

static bool follow_curve(mane_call *call, const mane_value *value, mane_value *binding,
                         routing *job) {
    curves_view curve;
    if (!(value = mane_settle(call, value)) || !view_centre_line(call, value, &curve)) {
        return false;
    }
    if (curve.curve_count > 1) {
        mane_report(call, MANE_WARNING,
                    "`curve` has %zu strands, and only the first is followed; use `select` to "
                    "choose another",
                    curve.curve_count);
    }
    if (!find_scalp(call, &job->hair, curve.P[0], &job->head)) {
        return false;
    }
    fit_tail(curve.P, curve.point_count, job->head.axes, &job->line);
    quat start = quat_mul(quat_conjugate(curve.root_frame[0]), job->line.stations[0].frame);
    return keep_table(call, binding, "tail_start", &start, 1, sizeof start);
}

static bool plan_tail(mane_call *call, const mane_value *curve, mane_value *binding, routing *job) {
    if (curve) {
        return follow_curve(call, curve, binding, job);
    }
    if (!find_scalp(call, &job->hair, param_vec3(call, "tie"), &job->head)) {
        return false;
    }
    shape_tail(call, &job->head, job->style.radius * max_float(job->style.spread, 1), &job->line);
    job->all_tied = mane_param_int(call, "shape") == BUN;
    return true;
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
    mapped_param amount;
    if (!read_channelled_amount(call, hair->value, "amount", &amount)) {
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
    job->spacing = mane_scratch(call, job->hair.curve_count, sizeof(float));
    return mane_share(call, binding, MANE_WHOLE, "offsets",
                      mane_get(call, job->hair.value, MANE_WHOLE, "offsets")) &&
           !mane_stopped(call);
}

bool bind_routes(mane_call *call, section style) {
    mane_value *binding = mane_create(call, MANE_RECORD);
    const mane_value *hair = mane_input(call, "hair");
    const mane_value *curve = mane_input(call, "curve");
    routing job = {.style = style,
                   .length_random = param_float(call, "length_random"),
                   .seed = mane_param_int(call, "seed"),
                   .moves = follows_curve(call)};
    bool at_rest = job.moves ? both_in_rest_pose(call, &hair, &curve, "curve")
                             : (hair = in_rest_pose(call, hair)) != NULL;
    if (!at_rest || !view_framed_curves(call, hair, &job.hair) ||
        !(job.hair.roots = gather_roots(call, &job.hair)) ||
        !read_strand_amount(call, hair, "lift", &job.lift) ||
        !read_strand_amount(call, hair, "reach", &job.reach) ||
        !plan_tail(call, curve, binding, &job) || !add_tables(call, binding, &job)) {
        return false;
    }
    job.style.length = job.line.length;
    if (!mane_parallel_for(call, job.hair.curve_count, 128, route_range, &job)) {
        return false;
    }
    warn_if_coarse(call, &job);
    return spare_loose_hair(call, &job) && bind_mirror(call, binding, hair) &&
           mane_keep(call, binding);
}
