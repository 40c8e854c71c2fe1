/* Runs strands that act on each other. All blocks then take each substep together: they solve
 * their rods, constraints between strands correct the moves, and the blocks finish with meshes. */
#ifndef MOOV_COUPLING_H
#define MOOV_COUPLING_H

#include "../simulation.h"

static inline bool strands_interact(const simulation *sim) {
    const settings *set = &sim->settings;
    return set->hair_contact.on || set->cohesion.on || set->holder.on || sim->script.spring_count;
}

/* Advances by that many frames, which may be none, and adds links and contacts to the state. */
bool advance_together(simulation *sim, int32_t frames, const mane_value *before, mane_value *state);

#endif
