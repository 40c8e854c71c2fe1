#include "geometry/types.h"

static bool validate_force(mane_call *call, const mane_value *force) {
    return mane_interface_of(call, force, MANE_FORCE_INTERFACE, MANE_FORCE_REVISION) ||
           mane_fail(call, "a force's type must offer the interface " MANE_FORCE_INTERFACE);
}

static const mane_type types[] = {
    {sizeof(mane_type), MANE_MESH, "Polygons.", .validate = validate_mesh,
     .interpolate = interpolate_geometry},
    {sizeof(mane_type), MANE_ROOTS, "Points on a surface, from which strands grow.",
     .validate = validate_roots, .interpolate = interpolate_geometry},
    {sizeof(mane_type), MANE_CURVES, "Strands.", .validate = validate_curves,
     .interpolate = interpolate_geometry},
    {sizeof(mane_type), MANE_FORCE, "A field that acts on a simulation.",
     .validate = validate_force},
};

static bool register_types(mane_registrar *registrar) {
    for (size_t i = 0; i < MANE_COUNT(types); i++) {
        if (!registrar->add_type(registrar, &types[i])) {
            return false;
        }
    }
    return true;
}

MANE_PLUGIN(register_types);
