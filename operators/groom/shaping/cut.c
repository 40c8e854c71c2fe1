/* Shortens or lengthens strands. Where a strand is cut is found at rest, as a share of its length,
 * so the cut stays with the strand however that moves. */
#include "shaping.h"

#include "strands/rest_pose.h"
#include "values/attributes.h"

static bool bind(mane_call *call) {
    mane_value *binding = mane_create(call, MANE_RECORD);
    const mane_value *hair = mane_input(call, "hair");
    int mode = mane_param_int(call, "mode");
    bool by_place = mode == CUT_PLANE || mode == CUT_MESH;
    if (mode != CUT_MESH && mane_input(call, "mesh")) {
        mane_report(call, MANE_WARNING, "`mesh` is wired but unused; set `mode` to \"mesh\"");
    }
    if (by_place && !(hair = mane_settle(call, in_rest_pose(call, hair)))) {
        return false;
    }
    strand_outlines job = {.pass.curves = view_curves(call, hair)};
    size_t count = job.pass.curves.curve_count;
    job.lengths = add_floats(call, binding, MANE_CURVE, "length", count);
    if (!job.lengths || !outline_strands(call, &job)) {
        return false;
    }
    float *reach = by_place ? add_floats(call, binding, MANE_CURVE, "reach", count) : NULL;
    return (!by_place || (reach && find_cutter(call, hair, reach))) && mane_keep(call, binding);
}

static bool evaluate(mane_call *call) {
    const mane_value *hair = mane_input(call, "hair");
    const mane_array *lengths = mane_get(call, mane_binding(call), MANE_CURVE, "length");
    cut_job job = {.pass = {.curves = view_curves(call, hair), .spare_buffers = 1},
                   .mode = (cut_mode)mane_param_int(call, "mode"),
                   .rest_length = lengths->data,
                   .reach = array_data(call, mane_binding(call), MANE_CURVE, "reach"),
                   .seed = mane_param_int(call, "seed")};
    return check_bound_count(call, "hair", "strands", job.pass.curves.curve_count,
                             lengths->count) &&
           read_per_strand(call, hair, job.mode == CUT_SHARE ? "share" : "length", &job.target) &&
           read_per_strand(call, hair, "amount", &job.amount) &&
           read_per_strand(call, hair, "softness", &job.softness) &&
           read_per_strand(call, hair, "lengthen", &job.lengthen) &&
           read_per_strand(call, hair, "min_length", &job.min_length) &&
           output_strand_pass(call, mane_copy(call, hair), &job.pass, sizeof job,
                              PICK_KERNEL(call, cut_strands));
}

static const mane_port inputs[] = {
    TILED_HAIR_INPUT("The strands to cut."),
    {.name = "mesh",
     .type = MANE_MESH,
     .flags = MANE_PORT_OPTIONAL,
     .stages = MANE_STAGE_BIND,
     .help = "For the mode `mesh`: a surface, open or closed, placed in the rest pose."},
};
static const mane_port outputs[] = {HAIR_OUTPUT("The cut strands, with as many points as before.")};

static const mane_param params[] = {
    {.name = "mode",
     .kind = MANE_ENUM,
     .default_json = "\"share\"",
     .choices = "share|length|plane|mesh",
     .help = "Where a strand ends: at a share of its length, at a length, or where it first meets "
             "a plane or `mesh` in the rest pose."},
    {.name = "share",
     .kind = MANE_FLOAT,
     .default_json = "0.75",
     .min = 0,
     .max = 100,
     .flags = MANE_PARAM_MAPPED,
     .stages = MANE_STAGE_EVALUATE,
     .help = "The fraction of its length that a strand keeps. Above 1 it grows straight on."},
    {.name = "length",
     .kind = MANE_FLOAT,
     .default_json = "5",
     .min = 0,
     .max = 1e9,
     .unit = "cm",
     .cm_power = 1,
     .flags = MANE_PARAM_MAPPED,
     .stages = MANE_STAGE_EVALUATE,
     .help = "The length to cut to."},
    {.name = "origin",
     .kind = MANE_VEC3,
     .default_json = "[0, 0, 0]",
     .unit = "cm",
     .cm_power = 1,
     .group = "Plane",
     .stages = MANE_STAGE_BIND,
     .help = "A point on the plane."},
    {.name = "normal",
     .kind = MANE_VEC3,
     .default_json = "[0, -1, 0]",
     .flags = MANE_PARAM_Y_UP,
     .group = "Plane",
     .stages = MANE_STAGE_BIND,
     .help = "Points to the side that is removed."},
    {.name = "amount",
     .kind = MANE_FLOAT,
     .default_json = "1",
     .min = 0,
     .max = 1,
     .flags = MANE_PARAM_MAPPED,
     .stages = MANE_STAGE_EVALUATE,
     .help = "How much of the change is made. Its map chooses the strands to cut."},
    {.name = "softness",
     .kind = MANE_FLOAT,
     .default_json = "0",
     .min = 0,
     .max = 1e9,
     .unit = "cm",
     .cm_power = 1,
     .flags = MANE_PARAM_MAPPED,
     .stages = MANE_STAGE_EVALUATE,
     .help = "The most by which a strand ends short of the cut, at random."},
    {.name = "min_length",
     .kind = MANE_FLOAT,
     .default_json = "0",
     .min = 0,
     .max = 1e9,
     .unit = "cm",
     .cm_power = 1,
     .flags = MANE_PARAM_MAPPED,
     .stages = MANE_STAGE_EVALUATE,
     .help = "No strand is cut shorter than this."},
    {.name = "lengthen",
     .kind = MANE_FLOAT,
     .default_json = "0",
     .min = 0,
     .max = 100,
     .flags = MANE_PARAM_MAPPED | MANE_PARAM_CONSTANT,
     .help = "The fraction of its length by which a strand may grow to reach `length`, the plane "
             "or the mesh."},
    {.name = "seed",
     .kind = MANE_INT,
     .default_json = "0",
     .flags = MANE_PARAM_CONSTANT,
     .stages = MANE_STAGE_EVALUATE,
     .help = "Picks other random lengths."},
};

const mane_operator cut_operator = {
    MANE_OPERATOR_SIZES,
    .name = "cut",
    .help = "Shortens or lengthens strands, keeping their point count.",
    MANE_INPUTS(inputs),
    MANE_OUTPUTS(outputs),
    MANE_PARAMS(params),
    .bind = bind,
    .evaluate = evaluate,
    .flags = MANE_OPERATOR_DECLARES_DENSITY,
};
