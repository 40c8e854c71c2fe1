/* A deformer: presses a mesh or curves flat under a ceiling. Its output has its input's type. */
#include <mane/geometry.h>

static const mane_port inputs[] = {
    {.name = "geometry", .type = MANE_MESH "|" MANE_CURVES, .help = "What to press."}};
static const mane_port outputs[] = {
    {.name = "geometry", .passes = "geometry", .help = "The same, pressed."}};
static const mane_param params[] = {{.name = "height",
                                     .kind = MANE_FLOAT,
                                     .default_json = "3",
                                     .unit = "cm",
                                     .cm_power = 1,
                                     .help = "Where the ceiling is, along the up axis."}};

static bool evaluate(mane_call *call) {
    const mane_value *geometry = mane_input(call, "geometry");
    const mane_array *points = mane_get(call, geometry, MANE_POINT, "P");
    mane_value *pressed = mane_copy(call, geometry);
    const float *from = points->data;
    float *to = mane_add(call, pressed, MANE_POINT, "P", MANE_F32, 3, points->count);
    if (!to) {
        return false;
    }
    float height = (float)mane_param_float(call, "height");
    for (size_t i = 0; i < 3 * points->count; i++) {
        to[i] = i % 3 == call->scene->up && from[i] > height ? height : from[i];
    }
    return mane_output(call, "geometry", pressed);
}

static bool register_all(mane_registrar *registrar) {
    static const mane_operator op = {MANE_OPERATOR_SIZES,
                                     .name = "ceiling",
                                     .help = "Presses geometry flat under a ceiling.",
                                     MANE_INPUTS(inputs),
                                     MANE_OUTPUTS(outputs),
                                     MANE_PARAMS(params),
                                     .evaluate = evaluate};
    return registrar->add_operator(registrar, &op);
}

MANE_PLUGIN(register_all);
