#include "replant.h"

static bool register_all(mane_registrar *registrar) {
    return registrar->add_operator(registrar, &mirror_operator) &&
           registrar->add_operator(registrar, &transfer_operator);
}

MANE_PLUGIN(register_all);
