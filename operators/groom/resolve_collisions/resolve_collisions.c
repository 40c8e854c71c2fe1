#include "drape.h"

#include "strands/strands.h"

/* After those of clearing_mode. */
#define DRAPE 3

static bool bind(mane_call *call) {
    mane_value *binding = mane_create(call, MANE_RECORD);
    return bind_hair_obstacles(call, binding) && mane_keep(call, binding);
}

static bool evaluate(mane_call *call) {
    const mane_value *hair = mane_input(call, "hair");
    int32_t mode = mane_param_int(call, "mode");
    clearing job = {.mode = mode == DRAPE ? CLEAR_SOFT : (clearing_mode)mode,
                    .distance = param_float(call, "distance")};
    if (!pose_hair_obstacles(call, &job.obstacles)) {
        return false;
    }
    if (job.obstacles.count == 0) {
        return mane_output(call, "hair", hair);
    }
    if (!view_framed_curves(call, hair, &job.hair)) {
        return false;
    }
    mane_value *result = mane_copy(call, hair);
    job.result = add_vec3s(call, result, MANE_POINT, "P", job.hair.point_count);
    if (!job.result || (mode == DRAPE && !drape_strands(call, &job))) {
        return false;
    }
    job.hair.P = mode == DRAPE ? job.result : job.hair.P;
    return clear_strands(call, &job) && mane_output(call, "hair", result);
}

static const mane_port inputs[] = {
    HAIR_INPUT("The strands to move."),
    {.name = "collision_meshes",
     .type = MANE_MESH,
     .help = "Meshes to stay out of. An open one keeps strands on the side that it faces.",
     .flags = MANE_PORT_OPTIONAL | MANE_PORT_LIST},
};

static const mane_port outputs[] = {HAIR_OUTPUT("The strands, clear of the meshes.")};

static const mane_param params[] = {
    {.name = "mode",
     .kind = MANE_ENUM,
     .default_json = "\"soft\"",
     .help = "`stiff` rotates a whole strand about its root; `bend` rotates what lies beyond each "
             "contact; `soft` slides over the surface and returns to the strand's original path; "
             "`drape` lifts the hair as a layer onto a smoothed surface, as over an ear.",
     .choices = "stiff|bend|soft|drape",
     .stages = MANE_STAGE_EVALUATE},
    DISTANCE_PARAM,
    {.name = "drape_radius",
     .kind = MANE_FLOAT,
     .default_json = "8",
     .help = "For `drape`: hair bridges any hollow that a ball of this radius does not fit into.",
     .min = 0.001,
     .max = 1e6,
     .unit = "cm",
     .cm_power = 1,
     .stages = MANE_STAGE_EVALUATE},
    {.name = "drape_depth",
     .kind = MANE_FLOAT,
     .default_json = "1",
     .help = "For `drape`: the thickness of the layer that lifted hair lies in. Hair above it "
             "stays where it is.",
     .min = 0.001,
     .max = 1e6,
     .unit = "cm",
     .cm_power = 1,
     .stages = MANE_STAGE_EVALUATE},
    {.name = "collide_with_base_mesh",
     .kind = MANE_BOOL,
     .default_json = "true",
     .help = "Also keeps strands out of the mesh that they grow on.",
     .flags = MANE_PARAM_CONSTANT},
};

static const mane_operator resolve_collisions = {
    MANE_OPERATOR_SIZES,
    .name = "resolve_collisions",
    .help = "Moves the points of strands out of meshes without simulating, keeping their length.",
    MANE_INPUTS(inputs),
    MANE_OUTPUTS(outputs),
    MANE_PARAMS(params),
    .bind = bind,
    .evaluate = evaluate,
    .flags = MANE_OPERATOR_DECLARES_DENSITY,
};

static bool register_all(mane_registrar *registrar) {
    return registrar->add_operator(registrar, &resolve_collisions);
}

MANE_PLUGIN(register_all);
