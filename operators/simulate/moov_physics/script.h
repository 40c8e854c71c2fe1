/* Scripted behaviours. A script runs in the Python module, between steps, and steers the solver
 * through a record of controls. The state refers to that record as "script", and the record to the
 * script's own state, so a checkpoint has it all.
 *
 * The controls are whole arrays of f32 in scene units, any of which may be absent:
 *
 *   for each point    acceleration x3, air_velocity x3
 *                     pin                          as in pin_channel
 *                     target x3, target_before x3  where a pin holds the point at the end of this
 *                                                  step and of the last; NaN for on the input
 *                     mass, drag, ...              in place of the parameter of that name
 *   for each spring   spring_points i32x2, spring_length, spring_stiffness */
#ifndef MOOV_SCRIPT_H
#define MOOV_SCRIPT_H

#include "values/geometry.h"

struct simulation;
struct links;

#define SCRIPT_STATE "script"

/* All zero without a script. */
typedef struct script_controls {
    const mane_value *record;
    const vec3 *acceleration, *air_velocity;
    /* The input at both ends of the step, with targets in the place of points that have one. */
    const vec3 *goals_before, *goals;
    size_t spring_count;
} script_controls;

/* Puts the Python module in the key, and runs nothing. */
bool declare_script(mane_call *call);

/* Runs the hooks that come before a step, and applies the controls to the settings. */
bool begin_script(struct simulation *sim, const mane_value *before, bool stepping);

/* Runs the hook that follows a step, and adds the controls to the state. */
bool end_script(const struct simulation *sim, mane_value *state, bool stepping);

/* They last for this step: the script's record keeps them. */
bool add_script_springs(struct links *all);

static inline bool script_has_forces(const script_controls *script) {
    return script->acceleration || script->air_velocity;
}

static inline vec3 script_vector(const vec3 *control, size_t point) {
    return control ? control[point] : (vec3){0};
}

#endif
