#include "paint/paint.h"
#include "sculpt/sculpt.h"

static bool register_all(mane_registrar *registrar) {
    return registrar->add_operator(registrar, &sculpt_operator) &&
           registrar->add_operator(registrar, &paint_operator);
}

MANE_PLUGIN(register_all);
