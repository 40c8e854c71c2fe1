#include "gather.h"

#include "strands/mirror.h"
#include "values/attributes.h"

static bool bind_gather(mane_call *call) {
    return bind_routes(call, (section){.radius = param_float(call, "radius"),
                                       .taper = param_float(call, "taper"),
                                       .spread = param_float(call, "spread"),
                                       .twist = param_float(call, "twist")});
}

static bool bind_braid(mane_call *call) {
    return bind_routes(call, (section){.radius = param_float(call, "radius"),
                                       .taper = param_float(call, "taper"),
                                       .locks = mane_param_int(call, "locks"),
                                       .pitch = param_float(call, "pitch"),
                                       .tuft = param_float(call, "tuft")});
}

/* The tails along the curves as they are now, reflected if the hair's pass is. */
static bool pose_tails(mane_call *call, gather_job *job) {
    const mane_value *binding = mane_binding(call);
    const quat *starts = array_data(call, binding, MANE_WHOLE, "tail_starts");
    size_t count = array_count(call, binding, MANE_WHOLE, "tail_starts");
    strand_pass lines = {0};
    if (!view_centre_lines(call, mane_input(call, "curve"), count, &lines.curves) ||
        (lines.curves.curve_count < count &&
         !check_bound_count(call, "curve", "strands", lines.curves.curve_count, count)) ||
        (job->pass.reflected && !reflect_pass(call, &lines))) {
        return false;
    }
    const int32_t *offsets = lines.curves.offsets;
    tail *tails = mane_scratch(call, count, sizeof *tails);
    vec3 *points = mane_scratch(call, (size_t)offsets[count], sizeof *points);
    if (!tails || !points) {
        return false;
    }
    for (int32_t i = 0; i < offsets[count]; i++) {
        points[i] = lines.curves.P[i];
        points[i].x *= lines.reflected ? -1 : 1;
    }
    for (size_t k = 0; k < count; k++) {
        fit_tail(points + offsets[k], curve_point_count(&lines.curves, k),
                 quat_mul(lines.curves.root_frame[k], starts[k]), &tails[k]);
    }
    job->moving = tails;
    job->tail_of = array_data(call, binding, MANE_CURVE, "tail");
    return true;
}

/* Also undoes a mirror, which the tie shares with the hair. */
static bool pose_tie(mane_call *call, gather_job *job) {
    const int32_t *strand = array_data(call, mane_binding(call), MANE_WHOLE, "tie_strand");
    if (*strand < 0) {
        return undo_mirror(call, &job->pass);
    }
    strand_outlines nearest = {
        .pass = {.curves = job->pass.curves, .selection = strand, .selection_count = 1},
        .roots = &job->tie_root};
    if (!outline_strands(call, &nearest) || !undo_mirror(call, &job->pass)) {
        return false;
    }
    job->tie_root.x *= job->pass.reflected ? -1 : 1;
    job->tie_frame = job->pass.curves.root_frame[*strand];
    return true;
}

static bool evaluate(mane_call *call) {
    const mane_value *binding = mane_binding(call);
    const mane_value *hair = mane_input(call, "hair");
    const mane_array *tied = mane_get(call, binding, MANE_POINT, "tied");
    const mane_array *locks = mane_get(call, binding, MANE_CURVE, "part");
    gather_job job = {.pass.spare_buffers = 1,
                      .places = array_data(call, binding, MANE_POINT, "place"),
                      .along = array_data(call, binding, MANE_POINT, "along"),
                      .turns = array_data(call, binding, MANE_WHOLE, "turns"),
                      .shifts = array_data(call, binding, MANE_WHOLE, "shifts")};
    if (!view_framed_curves(call, hair, &job.pass.curves) ||
        !check_bound_count(call, "hair", "strands", job.pass.curves.curve_count,
                           array_count(call, binding, MANE_WHOLE, "offsets") - 1) ||
        !check_bound_count(call, "hair", "points", job.pass.curves.point_count, tied->count) ||
        !read_amount(call, hair, "amount", &job.amount) || !pose_tie(call, &job) ||
        (job.along && !pose_tails(call, &job))) {
        return false;
    }
    mane_value *out = mane_copy(call, hair);
    return mane_share(call, out, MANE_POINT, "tied", tied) &&
           mane_share(call, out, MANE_CURVE, "clump_id",
                      mane_get(call, binding, MANE_CURVE, "clump_id")) &&
           (!locks || mane_share(call, out, MANE_CURVE, "part", locks)) &&
           output_strand_pass(call, out, &job.pass, sizeof job, PICK_KERNEL(call, gather_strands));
}

static const mane_port inputs[] = {
    TILED_HAIR_INPUT(
        "The strands, with enough points for their new way. Their lengths are replaced."),
    {.name = "curve",
     .type = MANE_CURVES,
     .flags = MANE_PORT_OPTIONAL,
     .help = "A strand from the tie to the tip, in place of `tie` and `shape`. If it is attached "
             "to a skin, the hair follows its motion; else it is a shape in the rest pose. "
             "`gather` shares its clumps among several."},
    {.name = "scalp",
     .type = MANE_MESH,
     .flags = MANE_PORT_OPTIONAL,
     .stages = MANE_STAGE_BIND,
     .help = "The surface to draw the hair over, in the rest pose. Default: the hair's skin."},
};

#define LENGTH(default_cm)                                                                         \
    .kind = MANE_FLOAT, .default_json = (default_cm), .min = 0, .max = 1e9, .unit = "cm",          \
    .cm_power = 1, .stages = MANE_STAGE_BIND
#define NUMBER(default_number, least, most)                                                        \
    .kind = MANE_FLOAT, .default_json = (default_number), .min = (least), .max = (most),           \
    .stages = MANE_STAGE_BIND

#define ROUTE_PARAMS(default_arch, default_random)                                                 \
    {.name = "amount",                                                                             \
     .kind = MANE_FLOAT,                                                                           \
     .default_json = "1",                                                                          \
     .min = 0,                                                                                     \
     .max = 1,                                                                                     \
     .flags = POINT_AMOUNT,                                                                        \
     .help = "How far points move to their new places. Strands whose map is 0 stay loose."},       \
        {.name = "tie",                                                                            \
         .kind = MANE_VEC3,                                                                        \
         .default_json = "[0, 0, -10]",                                                            \
         .unit = "cm",                                                                             \
         .cm_power = 1,                                                                            \
         .flags = MANE_PARAM_Y_UP,                                                                 \
         .stages = MANE_STAGE_BIND,                                                                \
         .help = "Where the hair meets, in the rest pose. It is raised clear of the skin."},       \
        {.name = "lift",                                                                           \
         LENGTH("0.6"),                                                                            \
         .help = "The thickness of the hair on the scalp.",                                        \
         .flags = MANE_PARAM_MAPPED},                                                              \
        {.name = "shape",                                                                          \
         .kind = MANE_ENUM,                                                                        \
         .default_json = "\"tail\"",                                                               \
         .choices = "tail|bun",                                                                    \
         .group = "Beyond the tie",                                                                \
         .stages = MANE_STAGE_BIND,                                                                \
         .help = "Whether the hair hangs or is coiled."},                                          \
        {.name = "length",                                                                         \
         LENGTH("30"),                                                                             \
         .group = "Beyond the tie",                                                                \
         .help = "The length of a tail."},                                                         \
        {.name = "direction",                                                                      \
         .kind = MANE_VEC3,                                                                        \
         .default_json = "[0, -1, 0]",                                                             \
         .flags = MANE_PARAM_Y_UP,                                                                 \
         .group = "Beyond the tie",                                                                \
         .stages = MANE_STAGE_BIND,                                                                \
         .help = "The way that a tail hangs, in the rest pose."},                                  \
        {.name = "arch",                                                                           \
         LENGTH(default_arch),                                                                     \
         .group = "Beyond the tie",                                                                \
         .help = "The length over which a tail turns from the skin's normal to `direction`."},     \
        {.name = "bun_radius",                                                                     \
         LENGTH("3"),                                                                              \
         .group = "Beyond the tie",                                                                \
         .help = "The radius of a bun's widest coil, to the middle of the hair."},                 \
        {.name = "bun_turns",                                                                      \
         NUMBER("2.5", -8, 8),                                                                     \
         .unit = "turns",                                                                          \
         .group = "Beyond the tie",                                                                \
         .help = "How often a bun is wound, counter-clockwise seen from outside."},                \
        {.name = "reach",                                                                          \
         NUMBER("1", 0, 1),                                                                        \
         .group = "Beyond the tie",                                                                \
         .help = "The fraction of the tail, bun or curve that a strand runs along.",               \
         .flags = MANE_PARAM_MAPPED},                                                              \
        {.name = "length_random",                                                                  \
         NUMBER(default_random, 0, 1),                                                             \
         .flags = MANE_PARAM_MAPPED,                                                               \
         .group = "Beyond the tie",                                                                \
         .help = "The largest fraction of that which a strand loses at random."},                  \
        {.name = "clumping",                                                                       \
         NUMBER("0.6", 0, 1),                                                                      \
         .flags = MANE_PARAM_MAPPED,                                                               \
         .group = "Clumps",                                                                        \
         .help =                                                                                   \
             "How far hair parts into clumps: ridges on the scalp, and wisps beyond the tie."},    \
        {.name = "clump_count",                                                                    \
         .kind = MANE_INT,                                                                         \
         .default_json = "48",                                                                     \
         .min = 1,                                                                                 \
         .max = 1000,                                                                              \
         .group = "Clumps",                                                                        \
         .stages = MANE_STAGE_BIND,                                                                \
         .help = "The clumps around the tie, which are numbered in `clump_id`."},                  \
    {                                                                                              \
        .name = "seed", .kind = MANE_INT, .default_json = "0", .stages = MANE_STAGE_BIND,          \
        .help = "Picks other random layers and lengths."                                           \
    }

static const mane_port gather_outputs[] = {
    HAIR_OUTPUT("The gathered strands. Point `tied` is 1 up to the tie, and throughout a bun.")};

static const mane_param gather_params[] = {
    ROUTE_PARAMS("14", "0.3"),
    {.name = "radius",
     LENGTH("1.3"),
     .flags = MANE_PARAM_ABOVE_MIN,
     .group = "Thickness",
     .help = "The radius of the hair at the tie."},
    {.name = "spread",
     NUMBER("2", 0, 100),
     .group = "Thickness",
     .help = "Multiplies `radius` once the hair is clear of the tie."},
    {.name = "taper",
     NUMBER("0.5", 0, 1),
     .group = "Thickness",
     .help = "The fraction of the radius that is lost by the tip."},
    {.name = "twist",
     NUMBER("0", -100, 100),
     .unit = "turns",
     .group = "Thickness",
     .help = "Wrings the hair between the tie and the tip."},
};

static const mane_operator gather_operator = {
    MANE_OPERATOR_SIZES,
    .name = "gather",
    .help = "Draws hair over the scalp to a tie, and on into a ponytail, a bun or along a curve.",
    MANE_INPUTS(inputs),
    MANE_OUTPUTS(gather_outputs),
    MANE_PARAMS(gather_params),
    .bind = bind_gather,
    .evaluate = evaluate,
    .flags = MANE_OPERATOR_DECLARES_DENSITY,
};

static const mane_port braid_outputs[] = {HAIR_OUTPUT(
    "The plaited strands, with their lock as curve `part`, and point `tied` as from `gather`.")};

static const mane_param braid_params[] = {
    ROUTE_PARAMS("5", "0.08"),
    {.name = "locks",
     .kind = MANE_INT,
     .default_json = "3",
     .min = 3,
     .max = 16,
     .group = "Plait",
     .stages = MANE_STAGE_BIND,
     .help = "How many locks are plaited."},
    {.name = "radius",
     LENGTH("2.2"),
     .flags = MANE_PARAM_ABOVE_MIN,
     .group = "Plait",
     .help = "Half the braid's width at its start."},
    {.name = "pitch",
     NUMBER("2.4", 0.1, 100),
     .group = "Plait",
     .help = "The length in which a lock crosses the braid and returns, in widths of the braid."},
    {.name = "taper",
     NUMBER("0.45", 0, 0.95),
     .group = "Plait",
     .help = "The fraction of the width that is lost by the tip."},
    {.name = "tuft",
     LENGTH("6"),
     .group = "Plait",
     .help = "The length at the end that is tied off and left loose."},
};

static const mane_operator braid_operator = {
    MANE_OPERATOR_SIZES,
    .name = "braid",
    .help = "Draws hair over the scalp to a tie, and plaits it from there.",
    MANE_INPUTS(inputs),
    MANE_OUTPUTS(braid_outputs),
    MANE_PARAMS(braid_params),
    .bind = bind_braid,
    .evaluate = evaluate,
    .flags = MANE_OPERATOR_DECLARES_DENSITY,
};

static bool register_all(mane_registrar *registrar) {
    return registrar->add_operator(registrar, &gather_operator) &&
           registrar->add_operator(registrar, &braid_operator);
}

MANE_PLUGIN(register_all);
