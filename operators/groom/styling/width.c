/* Sets the strands' widths. Their profile is measured at rest, so unless `width` or its channel is
 * animated every frame shares one array. */
#include "styling.h"

#include "strands/bound_amounts.h"
#include "values/attributes.h"

typedef struct scale_job {
    curves_view hair;
    const float *profile;
    float width;
    channel channel;
    float *result;
} scale_job;

static void scale_profiles(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const scale_job job = *(const scale_job *)user;
    for (size_t strand = begin; strand < end; strand++) {
        for (int32_t i = job.hair.offsets[strand]; i < job.hair.offsets[strand + 1]; i++) {
            float factor = channel_at(job.channel, strand, (size_t)i, 1);
            job.result[i] = max_float(job.width * job.profile[i] * factor, 0);
        }
    }
}

static bool add_widths(mane_call *call, const curves_view *hair, const float *profile,
                       mane_value *out) {
    mapped_param width;
    if (!read_channelled_amount(call, hair->value, "width", &width)) {
        return false;
    }
    scale_job job = {*hair, profile, width.value, width.channel,
                     add_floats(call, out, MANE_POINT, "width", hair->point_count)};
    return job.result &&
           mane_parallel_for(call, hair->curve_count, STRANDS_PER_TASK, scale_profiles, &job);
}

static bool add_profile(mane_call *call, const curves_view *hair, mane_value *binding) {
    mapped_param width;
    profile_job job = {.pass.curves = *hair,
                       .seed = mane_param_int(call, "seed"),
                       .profile =
                           add_floats(call, binding, MANE_POINT, "profile", hair->point_count)};
    if (!job.profile || !read_mapped_param(call, hair->value, "width", &width)) {
        return false;
    }
    job.ramp = width.ramp;
    return read_per_strand(call, hair->value, "taper", &job.taper) &&
           read_per_strand(call, hair->value, "taper_start", &job.taper_start) &&
           read_per_strand(call, hair->value, "width_random", &job.random) &&
           run_strand_pass(call, &job.pass, sizeof job, PICK_KERNEL(call, measure_profiles)) &&
           add_widths(call, hair, job.profile, binding);
}

static bool bind(mane_call *call) {
    mane_value *binding = mane_create(call, MANE_RECORD);
    curves_view hair = view_curves(call, mane_input(call, "hair"));
    return add_profile(call, &hair, binding) &&
           remember_amount(call, binding, hair.value, "width",
                           mane_param_text(call, "width_channel")) &&
           mane_keep(call, binding);
}

static bool evaluate(mane_call *call) {
    curves_view hair = view_curves(call, mane_input(call, "hair"));
    const mane_array *at_rest = mane_get(call, mane_binding(call), MANE_POINT, "width");
    const float *profile = array_data(call, mane_binding(call), MANE_POINT, "profile");
    mane_value *result = mane_copy(call, hair.value);
    bool as_bound =
        amount_is_as_bound(call, hair.value, "width", mane_param_text(call, "width_channel"));
    return check_bound_count(call, "hair", "points", hair.point_count, at_rest->count) &&
           (as_bound ? mane_share(call, result, MANE_POINT, "width", at_rest)
                     : add_widths(call, &hair, profile, result)) &&
           mane_output(call, "hair", result);
}

static const mane_port inputs[] = {TILED_HAIR_INPUT("The strands.")};
static const mane_port outputs[] = {HAIR_OUTPUT("The strands with a new point `width`.")};

static const mane_param params[] = {
    {.name = "width",
     .kind = MANE_FLOAT,
     .default_json = "0.01",
     .help = "The diameter.",
     .min = 0,
     .max = 1000000000.0,
     .unit = "cm",
     .cm_power = 1,
     .flags = POINT_AMOUNT},
    MAP_PARAMS("width", NULL, 0),
    {.name = "width_random",
     .kind = MANE_FLOAT,
     .default_json = "0",
     .help = "The largest fraction of its width that a strand loses at random.",
     .min = 0,
     .max = 1,
     .flags = MANE_PARAM_MAPPED | MANE_PARAM_CONSTANT,
     .stages = MANE_STAGE_BIND},
    {.name = "taper",
     .kind = MANE_FLOAT,
     .default_json = "0",
     .help = "The fraction of the width that is lost by the tip.",
     .min = 0,
     .max = 1,
     .flags = MANE_PARAM_MAPPED | MANE_PARAM_CONSTANT,
     .stages = MANE_STAGE_BIND},
    {.name = "taper_start",
     .kind = MANE_FLOAT,
     .default_json = "0",
     .help = "The fraction of the length that keeps the full width.",
     .min = 0,
     .max = 1,
     .flags = MANE_PARAM_MAPPED | MANE_PARAM_CONSTANT,
     .stages = MANE_STAGE_BIND},
    {.name = "seed",
     .kind = MANE_INT,
     .default_json = "0",
     .help = "Picks other random widths.",
     .stages = MANE_STAGE_BIND},
};

const mane_operator width_operator = {
    MANE_OPERATOR_SIZES,
    .name = "width",
    .help = "Sets the diameter of strands, and tapers them.",
    MANE_INPUTS(inputs),
    MANE_OUTPUTS(outputs),
    MANE_PARAMS(params),
    .bind = bind,
    .evaluate = evaluate,
    .flags = MANE_OPERATOR_DECLARES_DENSITY,
};
