/* A force for moov_physics: a swirl about the up axis. The value holds the numbers, and its type
 * holds the code that samples them. */
#include <mane/geometry.h>

static const mane_port outputs[] = {
    {.name = "force", .type = "vortex", .help = "Wire it to `forces`."}};
static const mane_param params[] = {
    {.name = "strength",
     .kind = MANE_FLOAT,
     .default_json = "100",
     .unit = "1/s²",
     .help = "The acceleration for each unit of distance from the axis."}};

static void sample(const mane_call *call, const mane_value *force, const mane_force_samples *at) {
    float strength = *(const float *)mane_get(call, force, MANE_WHOLE, "strength")->data;
    size_t first = (call->scene->up + 1) % 3;
    size_t second = (call->scene->up + 2) % 3;
    for (size_t i = 0; i < at->count; i++) {
        at->acceleration[i][first] -= strength * at->position[i][second];
        at->acceleration[i][second] += strength * at->position[i][first];
    }
}

static bool validate(mane_call *call, const mane_value *force) {
    const mane_array *strength = mane_get(call, force, MANE_WHOLE, "strength");
    return (strength && strength->scalar == MANE_F32 && strength->count == 1) ||
           mane_fail(call, "a vortex has one float, its strength");
}

static bool evaluate(mane_call *call) {
    mane_value *force = mane_create(call, "vortex");
    float *strength = mane_add(call, force, MANE_WHOLE, "strength", MANE_F32, 1, 1);
    if (strength) {
        *strength = (float)mane_param_float(call, "strength");
    }
    return strength && mane_output(call, "force", force);
}

static bool register_all(mane_registrar *registrar) {
    static const mane_force sampler = {sample};
    static const mane_interface offered = {MANE_FORCE_INTERFACE, MANE_FORCE_REVISION, &sampler};
    static const mane_type type = {sizeof(mane_type),    .name = "vortex",
                                   .base = MANE_FORCE,   .interfaces = &offered,
                                   .interface_count = 1, .validate = validate};
    static const mane_operator op = {MANE_OPERATOR_SIZES,
                                     .name = "vortex",
                                     .help = "A force that swirls about the up axis.",
                                     MANE_OUTPUTS(outputs),
                                     MANE_PARAMS(params),
                                     .evaluate = evaluate};
    return registrar->add_type(registrar, &type) && registrar->add_operator(registrar, &op);
}

MANE_PLUGIN(register_all);
