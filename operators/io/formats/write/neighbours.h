/* Finds the frames that a frame's velocities are measured against. */
#ifndef MANE_FORMATS_NEIGHBOURS_H
#define MANE_FORMATS_NEIGHBOURS_H

#include "write/velocities.h"

/* What a sink remembers of the run's last frame. */
typedef struct history {
    const mane_value *geometry; /* or NULL */
    float move;                 /* largest_move() since the frame before that */
} history;

/* In `declare`: asks for the input at the frame, as sample 0, and at those around it. */
void need_neighbours(mane_call *call);

/* The frame before and the frame after, without any that lies beyond a jump or is not needed.
 * `move` gets the frame's own for the history. */
bool find_neighbours(mane_call *call, const history *seen, neighbour neighbours[2], float *move);

void report_jump(mane_call *call, float move);

#endif
