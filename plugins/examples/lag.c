/* A stateful operator: a mesh that trails its input. All of its state is in the value that `step`
 * keeps, so the engine can checkpoint it, resume it and serve frames in any order. */
#include <mane/geometry.h>

static const mane_port inputs[] = {
    {.name = "mesh", .type = MANE_MESH, .help = "The mesh to follow."}};
static const mane_port outputs[] = {
    {.name = "mesh", .type = MANE_MESH, .passes = "mesh", .help = "The mesh, trailing."}};
static const mane_param params[] = {{.name = "follow",
                                     .kind = MANE_FLOAT,
                                     .default_json = "0.5",
                                     .max = 1,
                                     .stages = MANE_STAGE_STEP,
                                     .help = "The share of the gap that closes in each frame."}};

static bool step(mane_call *call) {
    const mane_value *mesh = mane_input(call, "mesh");
    const mane_value *state = mane_state(call);
    if (!state) {
        return mane_keep(call, mesh);
    }
    const mane_array *goal = mane_get(call, mesh, MANE_POINT, "P");
    const mane_array *now = mane_get(call, state, MANE_POINT, "P");
    if (goal->count != now->count) {
        return mane_fail(call, "the mesh went from %zu points to %zu; keep its topology constant",
                         now->count, goal->count);
    }
    mane_value *next = mane_copy(call, mesh);
    float *points = mane_add(call, next, MANE_POINT, "P", MANE_F32, 3, goal->count);
    float follow = (float)mane_param_float(call, "follow");
    for (size_t i = 0; points && i < 3 * goal->count; i++) {
        float from = ((const float *)now->data)[i];
        points[i] = from + (((const float *)goal->data)[i] - from) * follow;
    }
    return points && mane_keep(call, next);
}

static bool evaluate(mane_call *call) {
    const mane_value *state = mane_state(call);
    double blend = 0;
    const mane_value *next = mane_next_state(call, &blend);
    if (!state) {
        return mane_output(call, "mesh", mane_input(call, "mesh")); /* before the start frame */
    }
    return mane_output(call, "mesh", next ? mane_interpolate(call, state, next, blend) : state);
}

static bool register_all(mane_registrar *registrar) {
    static const mane_operator op = {
        MANE_OPERATOR_SIZES, .name = "lag",         .help = "Makes a mesh trail its own motion.",
        MANE_INPUTS(inputs), MANE_OUTPUTS(outputs), MANE_PARAMS(params),
        .step = step,        .evaluate = evaluate};
    return registrar->add_operator(registrar, &op);
}

MANE_PLUGIN(register_all);
