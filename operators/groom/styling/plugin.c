#include "styling.h"

static bool register_all(mane_registrar *registrar) {
    return registrar->add_operator(registrar, &gravity_operator) &&
           registrar->add_operator(registrar, &frizz_operator) &&
           registrar->add_operator(registrar, &curl_operator) &&
           registrar->add_operator(registrar, &width_operator);
}

MANE_PLUGIN(register_all);
