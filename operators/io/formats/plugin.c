/* The operators that read and write geometry files. */
#include "read/read.h"
#include "write/write.h"

static bool register_all(mane_registrar *registrar) {
    return registrar->add_operator(registrar, &read_mesh_operator) &&
           registrar->add_operator(registrar, &read_curves_operator) &&
           registrar->add_operator(registrar, &write_operator);
}

MANE_PLUGIN(register_all);
