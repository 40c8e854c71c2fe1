/* How colliders displace a strand from its swing. */
#ifndef MANE_MOTION_DETOUR_H
#define MANE_MOTION_DETOUR_H

#include "motion/contacts.h"

#define DETOUR_BUFFERS 5

/* Fills `points` for the sub-frame's time. `room` is DETOUR_BUFFERS times as large. */
void swing_round_colliders(swing *strand, strand_contacts *contacts, vec3 *room, vec3 *points);

#endif
