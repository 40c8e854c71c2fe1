/* A user's hand in live mode. It holds one point of each strand that it has closed on, and the
 * state keeps them as the table "grips". */
#ifndef MOOV_HAND_H
#define MOOV_HAND_H

#include "simulation.h"

/* Draws the held points to the hand, by the goals and pins that a script may also have set. */
bool follow_hand(simulation *sim, const mane_value *before, mane_value *state);

#endif
