#include "advice.h"

static const char *const FOR_SIMULATED[CROSSING_FACES] = {
    [STRETCH] =
        "raise stretching_stiffness, or look for pins or a skin that pull the strand longer",
    [PENETRATION] = "make moov_physics collide with this mesh, or raise its pre_roll",
    [ACCELERATION] = "look for a jump in the animation, and set teleport_distance if it is a cut",
    [NOT_FINITE] = "look at the attributes stored as doubles",
    [SPANS] = "turn on collide_segments in moov_physics, or add points with detail",
    [CROSSED_STRANDS] = "turn on prevent_crossing in moov_physics",
};

static const char *const FOR_OTHER_HAIR[CROSSING_FACES] = {
    [STRETCH] = "turn on maintain_length upstream, or look for an animated scale",
    [PENETRATION] = "make adopt_guides collide with this mesh, or add resolve_collisions",
    [ACCELERATION] =
        ("look for a jump in the animation or in the guides, or for groomed hair that runs "
         "through the body, as between guides that need a `part`"),
    [NOT_FINITE] = "look at the attributes stored as doubles",
    [SPANS] = "add points with detail, or raise the collision distance",
    [CROSSED_STRANDS] = "only moov_physics, with prevent_crossing, keeps strands apart",
};

const char *fitting_advice(mane_call *call, const curves_view *hair, check kind) {
    if (kind == CROSSING_FACES) {
        const mane_value *mesh = mane_input(call, "mesh");
        if (mane_get(call, mesh, MANE_POINT, "bound")) {
            return "look at what mesh_motion_mapper put back, which no soft_collider resolves, and "
                   "give it a rest_guide if the body is dented at the rest frame";
        }
        return mane_get(call, mesh, MANE_POINT, "offset")
                   ? "see the warnings of soft_collider: it may need a rest_mesh, fewer pins or a "
                     "larger release_distance"
                   : "resolve the mesh with soft_collider";
    }
    if (kind == PENETRATION && hair_meets_tangled_mesh(call, hair)) {
        return "the mesh passes through itself, which leaves hair no room; resolve it with "
               "soft_collider";
    }
    return (mane_get(call, hair->value, MANE_POINT, "strain") ? FOR_SIMULATED
                                                              : FOR_OTHER_HAIR)[kind];
}
