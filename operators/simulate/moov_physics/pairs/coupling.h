/* Runs strands that act on each other. All blocks then take each substep together, and meet between
 * its stages. */
#ifndef MOOV_COUPLING_H
#define MOOV_COUPLING_H

#include "../simulation.h"

static inline bool strands_interact(const simulation *sim) {
    return sim->settings.hair_contact.on || strands_link(sim);
}

/* Advances by that many frames, which may be none, and adds links and contacts to the state. */
bool advance_together(const simulation *sim, int32_t frames, const mane_value *before,
                      mane_value *state);

#endif
