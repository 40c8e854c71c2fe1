/* Winds each strand into a helix around its input shape. The number of turns follows from the
 * length at rest, so a strand that stretches does not gain any. */
#include "styling.h"

#include "strands/mirror.h"
#include "strands/rest_pose.h"
#include "values/attributes.h"

#define LEAST_POINTS_PER_TURN 4

enum { RIGHT_HANDED, LEFT_HANDED };

static bool bind(mane_call *call) {
    mane_value *binding = mane_create(call, MANE_RECORD);
    const mane_value *hair = in_rest_pose(call, mane_input(call, "hair"));
    if (!hair || !bind_mirror(call, binding, hair)) {
        return false;
    }
    strand_outlines job = {.pass.curves = view_curves(call, hair)};
    size_t count = job.pass.curves.curve_count;
    job.lengths = add_floats(call, binding, MANE_CURVE, "length", count);
    float *spacing = add_floats(call, binding, MANE_WHOLE, "mean_spacing", 1);
    if (!job.lengths || !spacing || !outline_strands(call, &job)) {
        return false;
    }
    double total = 0;
    for (size_t strand = 0; strand < count; strand++) {
        total += job.lengths[strand];
    }
    size_t points = job.pass.curves.point_count;
    *spacing = points > count ? (float)(total / (double)(points - count)) : 0;
    return mane_keep(call, binding);
}

static void warn_if_coarse(mane_call *call, float wavelength) {
    const float *spacing = array_data(call, mane_binding(call), MANE_WHOLE, "mean_spacing");
    if (*spacing * LEAST_POINTS_PER_TURN > wavelength) {
        mane_report(call, MANE_WARNING,
                    "the points are %g %s apart, fewer than %d to a turn, so the curls will look "
                    "jagged; add points with `detail` or raise `wavelength`",
                    *spacing, call->scene->units, LEAST_POINTS_PER_TURN);
    }
}

static bool read_amounts(mane_call *call, const mane_value *hair, curl_job *job) {
    return read_mapped_param(call, hair, "radius", &job->radius) &&
           read_per_strand(call, hair, "radius_random", &job->radius_random) &&
           read_per_strand(call, hair, "wavelength", &job->wavelength) &&
           read_per_strand(call, hair, "wavelength_random", &job->wavelength_random) &&
           read_per_strand(call, hair, "phase_random", &job->phase_random) &&
           read_per_strand(call, hair, "flatness", &job->flatness) &&
           read_per_strand(call, hair, "root_ease", &job->root_ease);
}

static bool evaluate(mane_call *call) {
    const mane_value *hair = mane_input(call, "hair");
    const mane_array *lengths = mane_get(call, mane_binding(call), MANE_CURVE, "length");
    curl_job job = {.pass.spare_buffers = SHIFTED_BUFFERS,
                    .rest_length = lengths->data,
                    .handedness = mane_param_int(call, "handedness") == LEFT_HANDED ? -1 : 1,
                    .seed = mane_param_int(call, "seed"),
                    .maintain_length = mane_param_bool(call, "maintain_length")};
    if (!view_framed_curves(call, hair, &job.pass.curves) ||
        !check_bound_count(call, "hair", "strands", job.pass.curves.curve_count, lengths->count) ||
        !read_amounts(call, hair, &job)) {
        return false;
    }
    if (job.radius.value == 0) {
        return mane_output(call, "hair", hair);
    }
    warn_if_coarse(call, typical_amount(call, "wavelength"));
    return undo_mirror(call, &job.pass) &&
           output_strand_pass(call, mane_copy(call, hair), &job.pass, sizeof job,
                              PICK_KERNEL(call, curl_strands));
}

static const mane_port inputs[] = {
    TILED_HAIR_INPUT("The strands to curl, with eight or more points to a turn.")};
static const mane_port outputs[] = {HAIR_OUTPUT("The curled strands.")};

static const mane_param params[] = {
    {.name = "radius",
     .kind = MANE_FLOAT,
     .default_json = "0.5",
     .help = "The radius of the helix.",
     .min = 0,
     .max = 1000000000.0,
     .unit = "cm",
     .cm_power = 1,
     .flags = POINT_AMOUNT,
     .stages = MANE_STAGE_EVALUATE},
    MAP_PARAMS("radius", NULL, MANE_STAGE_EVALUATE),
    {.name = "radius_random",
     .kind = MANE_FLOAT,
     .default_json = "0",
     .help = "The largest fraction of its radius that a strand loses at random.",
     .min = 0,
     .max = 1,
     .flags = MANE_PARAM_MAPPED,
     .stages = MANE_STAGE_EVALUATE},
    {.name = "wavelength",
     .kind = MANE_FLOAT,
     .default_json = "3",
     .help = "The length of strand that one turn takes.",
     .min = 0,
     .max = INFINITY,
     .unit = "cm",
     .cm_power = 1,
     .flags = MANE_PARAM_MAPPED | MANE_PARAM_ABOVE_MIN,
     .stages = MANE_STAGE_EVALUATE},
    {.name = "wavelength_random",
     .kind = MANE_FLOAT,
     .default_json = "0",
     .help = "The largest fraction by which a strand's wavelength grows at random.",
     .min = 0,
     .max = 10,
     .flags = MANE_PARAM_MAPPED,
     .stages = MANE_STAGE_EVALUATE},
    {.name = "phase_random",
     .kind = MANE_FLOAT,
     .default_json = "1",
     .help = "The most that a helix is turned about its strand at random. At 0 neighbours curl in "
             "step.",
     .min = 0,
     .max = 1,
     .unit = "turns",
     .flags = MANE_PARAM_MAPPED,
     .stages = MANE_STAGE_EVALUATE},
    {.name = "flatness",
     .kind = MANE_FLOAT,
     .default_json = "0",
     .help = "Squashes the helix; at 1 it is a wave in a plane.",
     .min = 0,
     .max = 1,
     .flags = MANE_PARAM_MAPPED,
     .stages = MANE_STAGE_EVALUATE},
    {.name = "handedness",
     .kind = MANE_ENUM,
     .default_json = "\"right\"",
     .help = "The way the helix winds.",
     .choices = "right|left",
     .stages = MANE_STAGE_EVALUATE},
    ROOT_EASE_PARAM,
    {.name = "maintain_length",
     .kind = MANE_BOOL,
     .default_json = "false",
     .help = "Keeps the length of each segment, so that curling draws a strand up.",
     .stages = MANE_STAGE_EVALUATE},
    {.name = "seed",
     .kind = MANE_INT,
     .default_json = "0",
     .help = "Picks other random values.",
     .flags = MANE_PARAM_CONSTANT,
     .stages = MANE_STAGE_EVALUATE},
};

const mane_operator curl_operator = {
    MANE_OPERATOR_SIZES,
    .name = "curl",
    .help = "Winds strands into helices or waves. For ringlets, curl the centres of clumps.",
    MANE_INPUTS(inputs),
    MANE_OUTPUTS(outputs),
    MANE_PARAMS(params),
    .bind = bind,
    .evaluate = evaluate,
    .flags = MANE_OPERATOR_DECLARES_DENSITY,
};
