/* Points that a script pins somewhere else than on the input. */
#ifndef MOOV_SCRIPT_GOALS_H
#define MOOV_SCRIPT_GOALS_H

#include "rod.h"

static inline vvec3 script_goal(const rod *rods, const vec3 *goals, size_t point) {
    vvec3 places = {0};
    for (size_t lane = 0; lane < LANES; lane++) {
        vvec3_set_lane(&places, lane, goals[rods->first_point[lane] + point]);
    }
    return vvec3_scale(vvec3_sub(places, rods->head.origin), vfloat_all(rods->sim->settings.to_cm));
}

/* Call it once nothing needs the goals as the input's shape. A point that is pinned outright
 * travels from where it is, so that a new pin does not tear it there in one substep. */
static inline void load_script_goals(rod *rods) {
    const script_controls *script = &rods->sim->script;
    for (size_t i = rods->held; script->goals && i < rods->count; i++) {
        rod_point *point = &rods->points[i];
        point->goal = vvec3_select(point->inverse_mass == 0, point->motion.position,
                                   script_goal(rods, script->goals_before, i));
        point->goal_move = vvec3_sub(script_goal(rods, script->goals, i), point->goal);
    }
}

#endif
