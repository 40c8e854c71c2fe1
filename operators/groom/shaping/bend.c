/* Lifts and rotates strands, and turns their ends under. The way that a strand leans is fixed at
 * rest, so one that swings through the upright does not flip. */
#include "shaping.h"

#include "strands/mirror.h"
#include "strands/rest_pose.h"
#include "values/attributes.h"

static bool bind(mane_call *call) {
    mane_value *binding = mane_create(call, MANE_RECORD);
    const mane_value *hair = in_rest_pose(call, mane_input(call, "hair"));
    lean_job job = {0};
    if (!hair || !view_framed_curves(call, hair, &job.pass.curves)) {
        return false;
    }
    job.x = add_floats(call, binding, MANE_CURVE, "lean_x", job.pass.curves.curve_count);
    job.y = add_floats(call, binding, MANE_CURVE, "lean_y", job.pass.curves.curve_count);
    return job.x && job.y &&
           run_strand_pass(call, &job.pass, sizeof job, PICK_KERNEL(call, measure_leans)) &&
           bind_mirror(call, binding, hair) && mane_keep(call, binding);
}

static bool evaluate(mane_call *call) {
    const mane_value *hair = mane_input(call, "hair");
    const mane_array *lean_x = mane_get(call, mane_binding(call), MANE_CURVE, "lean_x");
    bend_job job = {.lean_x = lean_x->data,
                    .lean_y = array_data(call, mane_binding(call), MANE_CURVE, "lean_y"),
                    .seed = mane_param_int(call, "seed")};
    if (!view_framed_curves(call, hair, &job.pass.curves) ||
        !check_bound_count(call, "hair", "strands", job.pass.curves.curve_count, lean_x->count) ||
        !read_amount(call, hair, "lift", &job.lift) ||
        !read_amount(call, hair, "rotate", &job.rotate) ||
        !read_amount(call, hair, "turn_under", &job.turn_under) ||
        !read_per_strand(call, hair, "turn_start", &job.turn_start) ||
        !read_per_strand(call, hair, "angle_random", &job.random)) {
        return false;
    }
    if (job.lift.value == 0 && job.rotate.value == 0 && job.turn_under.value == 0) {
        return mane_output(call, "hair", hair);
    }
    return undo_mirror(call, &job.pass) &&
           output_strand_pass(call, mane_copy(call, hair), &job.pass, sizeof job,
                              PICK_KERNEL(call, bend_strands));
}

static const mane_port inputs[] = {TILED_HAIR_INPUT("The strands to bend.")};
static const mane_port outputs[] = {HAIR_OUTPUT("The bent strands.")};

static const mane_param params[] = {
    {.name = "lift",
     .kind = MANE_FLOAT,
     .default_json = "0",
     .min = -180,
     .max = 180,
     .unit = "degrees",
     .flags = POINT_AMOUNT,
     .stages = MANE_STAGE_EVALUATE,
     .help = "Raises a strand from the skin, against the way that it leans. Negative values lay it "
             "down."},
    {.name = "rotate",
     .kind = MANE_FLOAT,
     .default_json = "0",
     .min = -3600,
     .max = 3600,
     .unit = "degrees",
     .flags = POINT_AMOUNT,
     .stages = MANE_STAGE_EVALUATE,
     .help = "Turns a strand about the skin's normal, counter-clockwise seen from outside."},
    {.name = "turn_under",
     .kind = MANE_FLOAT,
     .default_json = "0",
     .min = -3600,
     .max = 3600,
     .unit = "degrees",
     .flags = POINT_AMOUNT,
     .stages = MANE_STAGE_EVALUATE,
     .help = "The angle by which the tip turns in towards the body. Negative values flick it out."},
    {.name = "turn_start",
     .kind = MANE_FLOAT,
     .default_json = "0.6",
     .min = 0,
     .max = 1,
     .flags = MANE_PARAM_MAPPED,
     .stages = MANE_STAGE_EVALUATE,
     .help = "The fraction of the length at which `turn_under` begins."},
    {.name = "angle_random",
     .kind = MANE_FLOAT,
     .default_json = "0",
     .min = 0,
     .max = 2,
     .flags = MANE_PARAM_MAPPED,
     .stages = MANE_STAGE_EVALUATE,
     .help = "The largest fraction of each angle that a strand loses at random. At 2, strands turn "
             "either way."},
    {.name = "seed",
     .kind = MANE_INT,
     .default_json = "0",
     .flags = MANE_PARAM_CONSTANT,
     .stages = MANE_STAGE_EVALUATE,
     .help = "Picks other random angles."},
};

const mane_operator bend_operator = {
    MANE_OPERATOR_SIZES,
    .name = "bend",
    .help = "Lifts and rotates strands and turns their ends under, keeping their length.",
    MANE_INPUTS(inputs),
    MANE_OUTPUTS(outputs),
    MANE_PARAMS(params),
    .bind = bind,
    .evaluate = evaluate,
    .flags = MANE_OPERATOR_DECLARES_DENSITY,
};
