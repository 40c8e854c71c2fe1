/* Only the binding reads the input, so the result is static, and so is all that is made from it. */
#include "mane/plugin.h"

static bool bind(mane_call *call) {
    mane_value *binding = mane_create(call, MANE_RECORD);
    return mane_refer(call, binding, "held", mane_input(call, "geometry")) &&
           mane_keep(call, binding);
}

static bool evaluate(mane_call *call) {
    return mane_output(call, "geometry", mane_referred(call, mane_binding(call), "held"));
}

static const mane_port INPUTS[] = {
    {.name = "geometry",
     .type = "mesh|roots|curves",
     .stages = MANE_STAGE_BIND,
     .help = "What moves."},
};

static const mane_port OUTPUTS[] = {
    {.name = "geometry", .passes = "geometry", .help = "The input as it is at the rest frame."},
};

static const mane_operator HOLD = {
    MANE_OPERATOR_SIZES,
    .name = "hold",
    .help = "Holds geometry still. A groom on a held skin is made once, not on every frame, and "
            "`attach` or the preset `simulate_and_follow` then carries it along.",
    MANE_INPUTS(INPUTS),
    MANE_OUTPUTS(OUTPUTS),
    .bind = bind,
    .evaluate = evaluate,
    .flags = MANE_OPERATOR_DECLARES_DENSITY,
};

static bool register_all(mane_registrar *registrar) {
    return registrar->add_operator(registrar, &HOLD);
}

MANE_PLUGIN(register_all);
