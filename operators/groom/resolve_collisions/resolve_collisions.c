#include "drape.h"
#include "memory.h"

#include "math/portable_math.h"
#include "motion/cuts.h"

/* After those of clearing_mode. */
#define DRAPE 3

#define SHAPING (MANE_STAGE_STEP | MANE_STAGE_EVALUATE)

static bool declare(mane_call *call) {
    if (mane_param_float(call, "return_time") > 0) {
        mane_need_state(call);
    }
    return true;
}

static bool bind(mane_call *call) {
    mane_value *binding = mane_create(call, MANE_RECORD);
    return bind_hair_obstacles(call, binding) && mane_keep(call, binding);
}

/* A copy of the input, draped if the mode says so, and the job that clears it. NULL after a
 * failure. */
static mane_value *prepare(mane_call *call, clearing *job) {
    int32_t mode = mane_param_int(call, "mode");
    *job = (clearing){.mode = mode == DRAPE ? CLEAR_SOFT : (clearing_mode)mode,
                      .distance = param_float(call, "distance")};
    const mane_value *hair = mane_input(call, "hair");
    if (!pose_hair_obstacles(call, &job->obstacles)) {
        return NULL;
    }
    bool drapes = mode == DRAPE && job->obstacles.count > 0;
    if ((drapes && !(hair = mane_settle(call, hair))) ||
        !view_framed_curves(call, hair, &job->pass.curves)) {
        return NULL;
    }
    mane_value *result = mane_copy(call, job->pass.curves.value);
    return !drapes || drape_strands(call, job, result) ? result : NULL;
}

/* NULL unless the state is of these strands, with no cut since. */
static const vec3 *pushes_in(mane_call *call, const mane_value *state, const curves_view *hair) {
    const mane_array *pushes = mane_get(call, state, MANE_POINT, "push");
    return pushes && pushes->count == hair->point_count && !cut_between(call, state, hair->value)
               ? pushes->data
               : NULL;
}

static bool push_and_clear(mane_call *call, mane_value *hair, push_job push, const clearing *job) {
    push.pass = (strand_pass){job->pass.curves, .spare_buffers = SHIFTED_BUFFERS};
    push.pass.curves.value = hair;
    return (!push.pushes[0] || add_strand_pass(call, hair, &push.pass, sizeof push,
                                               PICK_KERNEL(call, apply_pushes))) &&
           clear_strands(call, hair, *job);
}

static bool step(mane_call *call) {
    clearing job;
    mane_value *hair = prepare(call, &job);
    if (!hair) {
        return false;
    }
    const curves_view *input = &job.pass.curves;
    double frames = mane_param_float(call, "return_time") * call->scene->fps;
    push_job push = {.pushes = {pushes_in(call, mane_state(call), input)},
                     .weights = {(float)portable_exp(-1 / frames)}};
    mane_value *state = mane_create(call, MANE_RECORD);
    record_job record = {{.curves = *input},
                         array_data(call, hair, MANE_POINT, "P"),
                         add_vec3s(call, state, MANE_POINT, "push", input->point_count)};
    record.pass.curves.value = hair;
    return record.pushes && push_and_clear(call, hair, push, &job) &&
           run_strand_pass(call, &record.pass, sizeof record, PICK_KERNEL(call, record_pushes)) &&
           share_cut_count(call, state, input->value) && mane_keep(call, state);
}

static bool evaluate(mane_call *call) {
    clearing job;
    mane_value *hair = prepare(call, &job);
    if (!hair) {
        return false;
    }
    double blend = 0;
    const vec3 *next = pushes_in(call, mane_next_state(call, &blend), &job.pass.curves);
    push_job push = {.pushes = {pushes_in(call, mane_state(call), &job.pass.curves), next},
                     .weights = {next ? 1 - (float)blend : 1, next ? (float)blend : 0}};
    return push_and_clear(call, hair, push, &job) && mane_output(call, "hair", hair);
}

static const mane_port inputs[] = {
    TILED_HAIR_INPUT("The strands to move."),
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
     .stages = SHAPING},
    DISTANCE_PARAM,
    {.name = "return_time",
     .kind = MANE_FLOAT,
     .default_json = "0",
     .help = "Above 0, hair remembers where it was pushed, stays on that side of a moving "
             "obstacle, and takes about this long to come back. "
             "At 0 each frame stands alone.",
     .min = 0,
     .max = 1000,
     .unit = "s",
     .flags = MANE_PARAM_CONSTANT,
     .stages = MANE_STAGE_STEP},
    {.name = "drape_radius",
     .kind = MANE_FLOAT,
     .default_json = "8",
     .help = "For `drape`: hair bridges any hollow that a ball of this radius does not fit into.",
     .min = 0.001,
     .max = 1e6,
     .unit = "cm",
     .cm_power = 1,
     .stages = SHAPING},
    {.name = "drape_depth",
     .kind = MANE_FLOAT,
     .default_json = "1",
     .help = "For `drape`: the thickness of the layer that lifted hair lies in. Hair above it "
             "stays where it is.",
     .min = 0.001,
     .max = 1e6,
     .unit = "cm",
     .cm_power = 1,
     .stages = SHAPING},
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
    .declare = declare,
    .bind = bind,
    .step = step,
    .evaluate = evaluate,
    .flags = MANE_OPERATOR_DECLARES_DENSITY | MANE_OPERATOR_DECLARES_STATE,
};

static bool register_all(mane_registrar *registrar) {
    return registrar->add_operator(registrar, &resolve_collisions);
}

MANE_PLUGIN(register_all);
