/* The order in which pairs are solved. A few sweeps of Gauss-Seidel leave an error that depends on
 * it, so an order that changed from search to search would keep resting hair trembling. In calm
 * hair, two pairs that share a point therefore always take the same turns, whatever other pairs
 * come and go. */
#ifndef MOOV_COLOURING_H
#define MOOV_COLOURING_H

#include "contact_run.h"
#include "schedule.h"

/* Sorts by a hash of the slots, which keeps chains of pairs that wait for each other short. `spare`
 * has room for as many. */
void rank_pairs(slot_pair *pairs, slot_pair *spare, size_t count);

/* Fills the run's slots with at most RUN_PAIRS pairs, sorted into colours. Those of a calm run keep
 * their order. */
void colour_pairs(const slot_pair *pairs, size_t count, contact_run *run);

#endif
