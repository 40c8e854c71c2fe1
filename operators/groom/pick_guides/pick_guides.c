/* Picks the strands that best stand for a groom. They are chosen at rest, and each frame takes
 * their points from the hair as it is then. */
#include "groups.h"

#include "strands/rest_pose.h"
#include "values/attributes.h"
#include "values/buckets.h"
#include "values/topology.h"

#include <string.h>

enum { CHOOSE, AVERAGE };

static bool keep_groups(mane_call *call, const curves_view *hair, const groups *found,
                        mane_value *binding) {
    size_t point_count;
    buckets members;
    const int32_t *points =
        keep_runs(call, binding, hair->offsets, found->leaders, found->count, &point_count);
    return points && keep_table(call, binding, MANE_POINT, points, point_count, sizeof(int32_t)) &&
           keep_table(call, binding, MANE_CURVE, found->leaders, found->count, sizeof(int32_t)) &&
           fill_buckets(call, found->of_strand, hair->curve_count, found->count, &members) &&
           keep_table(call, binding, "group_offsets", members.offsets, found->count + 1,
                      sizeof(int32_t)) &&
           keep_table(call, binding, "group_members", members.items,
                      (size_t)members.offsets[found->count], sizeof(int32_t)) &&
           mane_share(call, binding, MANE_WHOLE, "hair_offsets",
                      mane_get(call, hair->value, MANE_WHOLE, "offsets"));
}

static bool bind(mane_call *call) {
    mane_value *binding = mane_create(call, MANE_RECORD);
    const mane_value *at_rest = mane_settle(call, in_rest_pose(call, mane_input(call, "hair")));
    if (!at_rest) {
        return false;
    }
    curves_view hair = view_curves(call, at_rest);
    groups found;
    return find_groups(call, &hair, (size_t)mane_param_int(call, "count"),
                       param_float(call, "shape_weight"), &found) &&
           keep_groups(call, &hair, &found, binding) && mane_keep(call, binding);
}

typedef struct averaging {
    curves_view hair;
    const int32_t *offsets, *group_offsets, *members, *leaders;
    vec3 *P;
    vec3 *samples; /* room for each guide's points */
} averaging;

/* A guide keeps its root, and takes the mean of the members' ways from theirs. */
static void average_range(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const averaging *job = user;
    for (size_t guide = begin; guide < end; guide++) {
        size_t count = (size_t)(job->offsets[guide + 1] - job->offsets[guide]);
        vec3 *P = job->P + job->offsets[guide];
        vec3 *samples = job->samples + job->offsets[guide];
        int32_t size = job->group_offsets[guide + 1] - job->group_offsets[guide];
        memset(P, 0, count * sizeof *P);
        for (int32_t m = job->group_offsets[guide]; m < job->group_offsets[guide + 1]; m++) {
            sample_strand(&job->hair, (size_t)job->members[m], count, samples);
            for (size_t i = 1; i < count; i++) {
                P[i] = vec3_add(P[i], vec3_sub(samples[i], samples[0]));
            }
        }
        for (size_t i = 0; i < count; i++) {
            P[i] = vec3_add_scaled(strand_root(&job->hair, (size_t)job->leaders[guide]), P[i],
                                   1 / (float)size);
        }
    }
}

static bool average(mane_call *call, const curves_view *hair, mane_value *out) {
    const mane_value *binding = mane_binding(call);
    size_t points = array_count(call, binding, MANE_WHOLE, MANE_POINT);
    averaging job = {*hair,
                     array_data(call, binding, MANE_WHOLE, "offsets"),
                     array_data(call, binding, MANE_WHOLE, "group_offsets"),
                     array_data(call, binding, MANE_WHOLE, "group_members"),
                     array_data(call, binding, MANE_WHOLE, MANE_CURVE),
                     add_vec3s(call, out, MANE_POINT, "P", points),
                     mane_scratch(call, points, sizeof(vec3))};
    return job.P && job.samples &&
           mane_parallel_for(call, array_count(call, binding, MANE_WHOLE, MANE_CURVE), 16,
                             average_range, &job);
}

static bool take_domain(mane_call *call, const mane_value *hair, const char *domain,
                        mane_value *out) {
    const mane_array *kept = mane_get(call, mane_binding(call), MANE_WHOLE, domain);
    return gather_domain(call, out, hair, domain, kept->data, kept->count);
}

static bool evaluate(mane_call *call) {
    curves_view hair = view_curves(call, mane_input(call, "hair"));
    const mane_array *at_rest = mane_get(call, mane_binding(call), MANE_WHOLE, "hair_offsets");
    if (!check_bound_count(call, "hair", "strands", hair.curve_count, at_rest->count - 1)) {
        return false;
    }
    if (!same_array(at_rest, mane_get(call, hair.value, MANE_WHOLE, "offsets"))) {
        return mane_fail(
            call, "a strand has other points than at the rest frame; the count must not change");
    }
    mane_value *out = mane_copy(call, hair.value);
    return mane_share(call, out, MANE_WHOLE, "offsets",
                      mane_get(call, mane_binding(call), MANE_WHOLE, "offsets")) &&
           take_domain(call, hair.value, MANE_POINT, out) &&
           take_domain(call, hair.value, MANE_CURVE, out) &&
           (mane_param_int(call, "mode") == CHOOSE || average(call, &hair, out)) &&
           mane_output(call, "hair", out);
}

static const mane_port inputs[] = {HAIR_INPUT("The dense groom.")};
static const mane_port outputs[] = {
    HAIR_OUTPUT("The guides, with the ids and attributes of the strands whose roots they have.")};

static const mane_param params[] = {
    {.name = "count",
     .kind = MANE_INT,
     .default_json = "200",
     .min = 1,
     .max = 20000,
     .stages = MANE_STAGE_BIND,
     .help = "How many guides to pick, if there are as many strands."},
    {.name = "mode",
     .kind = MANE_ENUM,
     .default_json = "\"choose\"",
     .choices = "choose|average",
     .stages = MANE_STAGE_EVALUATE,
     .help = "Whether a guide is the most typical strand of its group, or has that strand's root "
             "and the group's mean shape."},
    {.name = "shape_weight",
     .kind = MANE_FLOAT,
     .default_json = "0.5",
     .min = 0,
     .max = 100,
     .stages = MANE_STAGE_BIND,
     .help = "How much a difference in shape counts against a distance between roots. At 0 the "
             "guides are evenly spread."},
};

static const mane_operator pick_guides_operator = {
    MANE_OPERATOR_SIZES,
    .name = "pick_guides",
    .help = "Chooses or averages the guides that best stand for a dense groom.",
    MANE_INPUTS(inputs),
    MANE_OUTPUTS(outputs),
    MANE_PARAMS(params),
    .bind = bind,
    .evaluate = evaluate,
    .flags = MANE_OPERATOR_DECLARES_DENSITY,
};

static bool register_all(mane_registrar *registrar) {
    return registrar->add_operator(registrar, &pick_guides_operator);
}

MANE_PLUGIN(register_all);
