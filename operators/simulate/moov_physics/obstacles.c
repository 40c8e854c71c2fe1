#include "simulation.h"

#include <stdio.h>

typedef struct mesh_input {
    const mane_value *before, *now;
} mesh_input;

static mesh_input base_mesh_of(const simulation *sim) {
    const mane_value *wired = mane_input(sim->call, "base_mesh");
    return wired ? (mesh_input){mane_input_before(sim->call, "base_mesh", 0), wired}
                 : (mesh_input){sim->hair_before.mesh, sim->hair.mesh};
}

/* A collider that jumps when the hair does must not sweep through it on the way. */
static bool jumps(const simulation *sim, const mesh_view *from, const mesh_view *to) {
    float limit = sim->settings.solver.teleport_distance * sim->settings.to_scene;
    for (size_t i = 0; sim->teleported && i < to->point_count; i++) {
        if (vec3_distance(from->P[i], to->P[i]) > limit) {
            return true;
        }
    }
    return false;
}

/* The base mesh is number 0, and the listed meshes follow. */
static bool add_obstacle(simulation *sim, size_t number, mesh_input mesh, const mane_value *before,
                         mane_value *state) {
    mane_call *call = sim->call;
    char name[32];
    (void)snprintf(name, sizeof name, "collider_%zu", number);
    mesh_view to = view_mesh(call, mesh.now);
    mesh_view from = mesh.before ? view_mesh(call, mesh.before) : to;
    const mane_value *shape = before ? mane_referred(call, before, name) : NULL;
    bool known = shape && shape_fits(call, shape, &to);
    shape = known ? shape : make_collider_shape(call, &to);
    if (!shape || !mane_refer(call, state, name, shape)) {
        return false;
    }
    if (!shape_fits(call, shape, &from) || jumps(sim, &from, &to)) {
        from = to;
    }
    obstacle *added = &sim->obstacles[sim->obstacle_count++];
    added->touches_before =
        known && !sim->teleported ? array_data(call, before, MANE_WHOLE, name) : NULL;
    added->touches = mane_add(call, state, MANE_WHOLE, name, MANE_F32,
                              sizeof(stored_touch) / sizeof(float), sim->layout.row_count);
    return added->touches && pose_collider(call, shape, &from, &to, sim->space,
                                           sim->settings.meshes.segments, &added->mesh);
}

bool add_obstacles(simulation *sim, const mane_value *before, mane_value *state) {
    mane_call *call = sim->call;
    const mesh_settings *wanted = &sim->settings.meshes;
    size_t listed = wanted->listed_meshes ? mane_input_count(call, "collision_meshes") : 0;
    sim->obstacles = mane_scratch(call, listed + 1, sizeof *sim->obstacles);
    if (!sim->obstacles) {
        return false;
    }
    for (size_t link = 0; link < listed; link++) {
        mesh_input mesh = {mane_input_before(call, "collision_meshes", link),
                           mane_input_link(call, "collision_meshes", link)};
        if (!add_obstacle(sim, link + 1, mesh, before, state)) {
            return false;
        }
    }
    if (!wanted->base_mesh) {
        return true;
    }
    /* The skin comes last, so that it has the last word on hair that is pinched. */
    mesh_input base = base_mesh_of(sim);
    if (!base.now) {
        mane_report(call, MANE_WARNING,
                    "collide_with_base_mesh is on, but the hair carries no mesh; wire base_mesh, "
                    "or attach the hair to one");
        return true;
    }
    return add_obstacle(sim, 0, base, before, state);
}
