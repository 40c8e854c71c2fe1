/* Displaces strands by noise that is fixed in rest space. Binding samples it once at every point
 * and stores it in the strand's local frame, so it bends with the strand and is never evaluated
 * again. */
#include "styling.h"

#include "strands/mirror.h"
#include "strands/rest_pose.h"
#include "values/attributes.h"

/* The lattice is fixed to the skin, or without one to the first strand, so that moving the whole
 * character does not change its hair. */
static bool place_lattice(mane_call *call, noise_job *job) {
    const curves_view *hair = &job->pass.curves;
    if (hair->mesh) {
        matrix own = mesh_matrix(call, hair->mesh);
        vec3 z = vec3_normalize_or(vec3_from_doubles(own.m[2]), (vec3){0, 0, 1});
        job->origin = vec3_from_doubles(own.m[3]);
        job->turn = quat_from_normal(z, vec3_from_doubles(own.m[0]));
        return true;
    }
    if (hair->curve_count == 0) {
        return true;
    }
    job->turn = hair->root_frame[0];
    return outline_strands(call,
                           &(strand_outlines){{*hair, (const int32_t[]){0}, .selection_count = 1},
                                              .roots = &job->origin});
}

static bool bind(mane_call *call) {
    noise_job job = {.pass.spare_buffers = 1, .seed = mane_param_int(call, "seed")};
    const curves_view *hair = &job.pass.curves;
    const mane_value *at_rest = in_rest_pose(call, mane_input(call, "hair"));
    if (!at_rest || !view_framed_curves(call, at_rest, &job.pass.curves) ||
        !place_lattice(call, &job) || !read_per_strand(call, at_rest, "scale", &job.scale) ||
        !read_per_strand(call, at_rest, "coherence", &job.coherence)) {
        return false;
    }
    mane_value *binding = mane_create(call, MANE_RECORD);
    job.noise = add_ints(call, binding, MANE_POINT, "noise", hair->point_count);
    job.stray = add_floats(call, binding, MANE_CURVE, "stray", hair->curve_count);
    return job.noise && job.stray &&
           run_strand_pass(call, &job.pass, sizeof job, PICK_KERNEL(call, sample_noise)) &&
           bind_mirror(call, binding, at_rest) && mane_keep(call, binding);
}

static bool read_amounts(mane_call *call, const mane_value *hair, frizz_job *job) {
    return read_mapped_param(call, hair, "amount", &job->amount) &&
           read_per_strand(call, hair, "stray_share", &job->stray_share) &&
           read_per_strand(call, hair, "stray_amount", &job->stray_amount) &&
           read_per_strand(call, hair, "root_ease", &job->root_ease);
}

static bool evaluate(mane_call *call) {
    const mane_value *hair = mane_input(call, "hair");
    const mane_array *noise = mane_get(call, mane_binding(call), MANE_POINT, "noise");
    const mane_array *stray = mane_get(call, mane_binding(call), MANE_CURVE, "stray");
    frizz_job job = {.pass.spare_buffers = SHIFTED_BUFFERS,
                     .noise = noise->data,
                     .stray = stray->data,
                     .maintain_length = mane_param_bool(call, "maintain_length")};
    if (!view_framed_curves(call, hair, &job.pass.curves) ||
        !check_bound_count(call, "hair", "strands", job.pass.curves.curve_count, stray->count) ||
        !check_bound_count(call, "hair", "points", job.pass.curves.point_count, noise->count) ||
        !read_amounts(call, hair, &job)) {
        return false;
    }
    return job.amount.value == 0
               ? mane_output(call, "hair", hair)
               : undo_mirror(call, &job.pass) &&
                     output_strand_pass(call, mane_copy(call, hair), &job.pass, sizeof job,
                                        PICK_KERNEL(call, frizz_strands));
}

static const mane_port inputs[] = {TILED_HAIR_INPUT("The strands to roughen.")};
static const mane_port outputs[] = {HAIR_OUTPUT("The frizzy strands.")};

static const mane_param params[] = {
    {.name = "amount",
     .kind = MANE_FLOAT,
     .default_json = "0.1",
     .help = "The typical shift of a point.",
     .min = 0,
     .max = 1000000000.0,
     .unit = "cm",
     .cm_power = 1,
     .flags = POINT_AMOUNT,
     .stages = MANE_STAGE_EVALUATE},
    MAP_PARAMS("amount", NULL, MANE_STAGE_EVALUATE),
    {.name = "scale",
     .kind = MANE_FLOAT,
     .default_json = "2",
     .help = "The size of the noise's features. Keep it above the distance between points.",
     .min = 0,
     .max = INFINITY,
     .unit = "cm",
     .cm_power = 1,
     .flags = MANE_PARAM_MAPPED | MANE_PARAM_ABOVE_MIN,
     .stages = MANE_STAGE_BIND},
    {.name = "coherence",
     .kind = MANE_FLOAT,
     .default_json = "0",
     .help = "At 0 each strand has a noise of its own; at 1 neighbours wave together.",
     .min = 0,
     .max = 1,
     .flags = MANE_PARAM_MAPPED,
     .stages = MANE_STAGE_BIND},
    {.name = "stray_share",
     .kind = MANE_FLOAT,
     .default_json = "0",
     .help = "The fraction of strands that stray further than the rest.",
     .min = 0,
     .max = 1,
     .flags = MANE_PARAM_MAPPED,
     .stages = MANE_STAGE_EVALUATE},
    {.name = "stray_amount",
     .kind = MANE_FLOAT,
     .default_json = "10",
     .help = "Multiplies `amount` at the tip of the wildest stray.",
     .min = 1,
     .max = 1000,
     .flags = MANE_PARAM_MAPPED,
     .stages = MANE_STAGE_EVALUATE},
    ROOT_EASE_PARAM,
    {.name = "maintain_length",
     .kind = MANE_BOOL,
     .default_json = "true",
     .help = "Keeps the length of each segment.",
     .stages = MANE_STAGE_EVALUATE},
    {.name = "seed",
     .kind = MANE_INT,
     .default_json = "0",
     .help = "Picks another noise and other strays.",
     .stages = MANE_STAGE_BIND},
};

const mane_operator frizz_operator = {
    MANE_OPERATOR_SIZES,
    .name = "frizz",
    .help = "Shifts points across their strands by noise that is fixed in rest space.",
    MANE_INPUTS(inputs),
    MANE_OUTPUTS(outputs),
    MANE_PARAMS(params),
    .bind = bind,
    .evaluate = evaluate,
    .flags = MANE_OPERATOR_DECLARES_DENSITY,
};
