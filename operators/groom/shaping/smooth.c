/* Relaxes the directions of segments: along each strand, and towards those of its neighbours. */
#include "shaping.h"

#include "strands/rest_pose.h"
#include "values/attributes.h"

static bool bind(mane_call *call) {
    mane_value *binding = mane_create(call, MANE_RECORD);
    float radius = param_float(call, "radius");
    if (radius == 0) {
        return mane_keep(call, binding);
    }
    const mane_value *hair = in_rest_pose(call, mane_input(call, "hair"));
    return hair && bind_patches(call, binding, hair, radius) && mane_keep(call, binding);
}

/* Neighbours need all of the input, so it is settled: a chain starts anew here. */
static bool read_flows(mane_call *call, const mane_array *links, smooth_job *job) {
    const mane_value *hair = mane_settle(call, job->pass.curves.value);
    if (!hair ||
        !check_bound_count(call, "hair", "strands", job->pass.curves.curve_count, links->count)) {
        return false;
    }
    job->pass.curves = view_curves(call, hair);
    job->links = links->data;
    job->flows = measure_flows(call, &job->pass.curves);
    return job->flows != NULL;
}

static bool evaluate(mane_call *call) {
    const mane_value *hair = mane_input(call, "hair");
    const mane_array *links = mane_get(call, mane_binding(call), MANE_WHOLE, "links");
    smooth_job job = {.pass = {.curves = view_curves(call, hair), .spare_buffers = 1},
                      .maintain_length = mane_param_bool(call, "maintain_length")};
    if (!read_amount(call, hair, "amount", &job.amount) ||
        !read_amount(call, hair, "neighbours", &job.neighbours) ||
        !read_per_strand(call, hair, "distance", &job.distance) ||
        (links && job.neighbours.value != 0 && !read_flows(call, links, &job))) {
        return false;
    }
    return job.amount.value == 0 && !job.flows
               ? mane_output(call, "hair", hair)
               : output_strand_pass(call, mane_copy(call, job.pass.curves.value), &job.pass,
                                    sizeof job, PICK_KERNEL(call, smooth_strands));
}

static const mane_port inputs[] = {TILED_HAIR_INPUT("The strands to relax.")};
static const mane_port outputs[] = {HAIR_OUTPUT("The smoothed strands.")};

static const mane_param params[] = {
    {.name = "amount",
     .kind = MANE_FLOAT,
     .default_json = "1",
     .min = 0,
     .max = 1,
     .group = "Along a strand",
     .flags = POINT_AMOUNT,
     .stages = MANE_STAGE_EVALUATE,
     .help = "How far each segment turns to the mean of those before and after it."},
    {.name = "distance",
     .kind = MANE_FLOAT,
     .default_json = "1",
     .min = 0,
     .max = 1e9,
     .unit = "cm",
     .cm_power = 1,
     .flags = MANE_PARAM_ABOVE_MIN | MANE_PARAM_MAPPED,
     .group = "Along a strand",
     .stages = MANE_STAGE_EVALUATE,
     .help = "How far that mean reaches. A wave six times as long loses about half its height."},
    {.name = "radius",
     .kind = MANE_FLOAT,
     .default_json = "0",
     .min = 0,
     .max = 1e9,
     .unit = "cm",
     .cm_power = 1,
     .group = "Between neighbours",
     .stages = MANE_STAGE_BIND,
     .help = "The size of the patches of roots whose strands count as neighbours. 0 is off."},
    {.name = "neighbours",
     .kind = MANE_FLOAT,
     .default_json = "0.5",
     .min = 0,
     .max = 1,
     .group = "Between neighbours",
     .flags = POINT_AMOUNT,
     .stages = MANE_STAGE_EVALUATE,
     .help = "How far each segment turns to the mean of its neighbours'."},
    {.name = "maintain_length",
     .kind = MANE_BOOL,
     .default_json = "true",
     .stages = MANE_STAGE_EVALUATE,
     .help = "Keeps the length of each segment, so that a wavy strand reaches further. Off, its "
             "tip stays about where it was."},
};

const mane_operator smooth_operator = {
    MANE_OPERATOR_SIZES,
    .name = "smooth",
    .help = "Relaxes kinks along strands, and differences between neighbours.",
    MANE_INPUTS(inputs),
    MANE_OUTPUTS(outputs),
    MANE_PARAMS(params),
    .bind = bind,
    .evaluate = evaluate,
    .flags = MANE_OPERATOR_DECLARES_DENSITY,
};
