/* Tells the user of strands that have let go of a collider. */
#ifndef MOOV_RELEASED_H
#define MOOV_RELEASED_H

#include "simulation.h"

/* Call it after the frame's substeps. A strand that the groom begins inside a collider has held
 * nothing to let go of, so it is cleared from `sim->result.released` until it is out. */
bool count_released(const simulation *sim, const mane_value *before, mane_value *state);

#endif
