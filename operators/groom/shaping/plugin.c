#include "shaping.h"

static bool register_all(mane_registrar *registrar) {
    return registrar->add_operator(registrar, &cut_operator) &&
           registrar->add_operator(registrar, &bend_operator) &&
           registrar->add_operator(registrar, &smooth_operator);
}

MANE_PLUGIN(register_all);
