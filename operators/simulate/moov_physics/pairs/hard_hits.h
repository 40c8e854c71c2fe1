/* A contact holds the two points that were nearest when the substep began. After a hard hit a
 * segment can slide or swing round that point, and cross all the same. So the ends of both
 * segments are then kept on their own sides of the plane between them, which no crossing allows. */
#ifndef MOOV_HARD_HITS_H
#define MOOV_HARD_HITS_H

#include "contact_run.h"

void guard_hard_hits(const simulation *sim, const run_contacts *contacts);

/* Marks the ends of segments that touch a pinned strand. */
void mark_anchored_points(const simulation *sim, const run_contacts *contacts);

#endif
