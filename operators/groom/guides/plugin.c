#include "guides.h"

static bool register_all(mane_registrar *registrar) {
    return registrar->add_operator(registrar, &adopt_guides_operator) &&
           registrar->add_operator(registrar, &comb_operator);
}

MANE_PLUGIN(register_all);
