/* One frame of the simulation, as the kernels see it. */
#ifndef MOOV_SIMULATION_H
#define MOOV_SIMULATION_H

#include "mesh/collider.h"
#include "script.h"
#include "settings.h"
#include "shared_points.h"
#include "state.h"

#include <stdatomic.h>

typedef struct obstacle {
    collider mesh;
    const stored_touch *touches_before; /* NULL when nothing is known of it yet */
    stored_touch *touches;
    /* For each block, whether a strand of it can come near in this frame. The touches of the other
     * blocks already say that nothing is known, so their rods need not load or store them. */
    const bool *reached_by;
} obstacle;

typedef struct force_field {
    const mane_value *value;
    const mane_force *force;
} force_field;

typedef struct simulation {
    mane_call *call;
    settings settings;
    solver_space space;
    layout layout;
    curves_view hair_before, hair;
    double seconds; /* at the middle of the frame */
    bool teleported;

    /* Those from before are NULL at the start, and may be the very arrays that are written. */
    const stored_head *heads_before;
    const stored_motion *motion_before;
    stored_head *heads;
    stored_motion *motion;
    hair_result result;
    atomic_int *restarted;     /* how many strands lost their way and went back to the input */
    atomic_bool *overstrained; /* whether other strands have pulled one beyond its length */

    obstacle *obstacles;
    size_t obstacle_count;
    force_field *forces;
    size_t force_count;
    script_controls script;
    shared_points shared;
} simulation;

/* Keeps the state at the current frame. */
bool step_simulation(mane_call *call);

/* Fails unless the hair has the strands that the simulation began with. */
bool check_same_strands(mane_call *call, const mane_value *state, const curves_view *hair);

/* Whether there may be bonds or ties. */
static inline bool strands_link(const simulation *sim) {
    return sim->settings.cohesion.on || sim->settings.holder.on || sim->script.spring_count;
}

/* Lets a further frame start from the one just written. */
static inline void continue_in_place(simulation *sim) {
    sim->heads_before = sim->heads;
    sim->motion_before = sim->motion;
    for (size_t i = 0; i < sim->obstacle_count; i++) {
        sim->obstacles[i].touches_before = sim->obstacles[i].touches;
    }
}

/* Finds the colliders that the hair can reach in this frame, and adds their shapes and contacts to
 * the state. */
bool add_obstacles(simulation *sim, const mane_value *before, mane_value *state);

#endif
