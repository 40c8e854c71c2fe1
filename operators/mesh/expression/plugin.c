#include "compute.h"

static bool register_all(mane_registrar *registrar) {
    return registrar->add_operator(registrar, &expression_operator) &&
           registrar->add_operator(registrar, &amount_operator);
}

MANE_PLUGIN(register_all);
