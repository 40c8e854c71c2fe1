/* Fits the solver's settings to the hair and the colliders of a frame. */
#ifndef MOOV_SOLVER_CHOICE_H
#define MOOV_SOLVER_CHOICE_H

#include "simulation.h"

/* Call it once the obstacles are known. It may change `sim->settings.solver`. */
bool choose_solver(simulation *sim, const mane_value *before, mane_value *state);

#endif
