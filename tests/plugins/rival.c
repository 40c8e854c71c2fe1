/* A plugin with the name of an operator that Mane gained after its first release. */
#include "mane/plugin.h"

static const mane_port outputs[] = {{.name = "out", .type = "numbers"}};

static bool evaluate(mane_call *call) {
    mane_value *value = mane_create(call, "numbers");
    double *x = mane_add(call, value, MANE_WHOLE, "x", MANE_F64, 1, 1);
    if (x) {
        *x = 42;
    }
    return x && mane_output(call, "out", value);
}

static bool register_all(mane_registrar *registrar) {
    static const mane_operator rival = {MANE_OPERATOR_SIZES, "soft_collider", MANE_OUTPUTS(outputs),
                                        .evaluate = evaluate};
    return registrar->add_operator(registrar, &rival);
}

MANE_PLUGIN(register_all);
