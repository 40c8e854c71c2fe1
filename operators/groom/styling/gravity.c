#include "styling.h"

static bool evaluate(mane_call *call) {
    const mane_value *hair = mane_input(call, "hair");
    droop_job job = {.pass.curves = view_curves(call, hair),
                     .direction =
                         vec3_normalize_or(param_vec3(call, "direction"), (vec3){0, 0, 0})};
    if (!read_mapped_param(call, hair, "force", &job.force)) {
        return false;
    }
    return job.force.value == 0 ? mane_output(call, "hair", hair)
                                : output_strand_pass(call, mane_copy(call, hair), &job.pass,
                                                     sizeof job, PICK_KERNEL(call, droop_strands));
}

static const mane_port inputs[] = {TILED_HAIR_INPUT("The strands to bend.")};
static const mane_port outputs[] = {HAIR_OUTPUT("The drooping strands.")};

static const mane_param params[] = {
    {.name = "force",
     .kind = MANE_FLOAT,
     .default_json = "1",
     .help = "How far the tip of a level strand sinks while that is small beside its length. "
             "Larger values make strands hang.",
     .min = -1000000000.0,
     .max = 1000000000.0,
     .unit = "cm",
     .cm_power = 1,
     .flags = POINT_AMOUNT},
    MAP_PARAMS("force", NULL, 0),
    {.name = "direction",
     .kind = MANE_VEC3,
     .default_json = "[0, -1, 0]",
     .help = "The way to droop, in the scene. Its length does not matter.",
     .flags = MANE_PARAM_Y_UP},
};

const mane_operator gravity_operator = {
    MANE_OPERATOR_SIZES,
    .name = "gravity",
    .help = "Makes strands droop without simulating them, keeping their length.",
    MANE_INPUTS(inputs),
    MANE_OUTPUTS(outputs),
    MANE_PARAMS(params),
    .evaluate = evaluate,
    .flags = MANE_OPERATOR_DECLARES_DENSITY,
};
