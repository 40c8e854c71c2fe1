/* Sorts pairs of segments into colours, within which no two share a point. */
#ifndef MOOV_COLOURING_H
#define MOOV_COLOURING_H

#include "contact_run.h"
#include "schedule.h"

/* Fills the run's slots and colours from at most RUN_PAIRS pairs, which it leaves in disorder. */
void colour_pairs(slot_pair *pairs, size_t count, contact_run *run);

#endif
