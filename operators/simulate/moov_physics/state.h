/* The arrays of a simulation's state. Those called `stored` follow the layout's blocks and rows:
 * each of their fields has a float for every strand of a block. */
#ifndef MOOV_STATE_H
#define MOOV_STATE_H

#include "layout.h"

typedef float block_floats[BLOCK_WIDTH];

/* The sizes of rod_head and rod_motion in rod/rod.h, which only kernels look into. */
typedef struct stored_head {
    block_floats fields[13];
} stored_head;

typedef struct stored_motion {
    block_floats fields[21];
} stored_motion;

/* A row's contact with one collider. The array is named like the reference to the collider's
 * shape, and the state's only other reference is SCRIPT_STATE. */
typedef struct stored_touch {
    block_floats force[3]; /* per unit of mass */
    block_floats normal[3];
    block_floats offset[3]; /* of the proxy */
    block_floats distance, standoff, floor, side, in_crease;
    block_floats shelter;                      /* or, negated, how far a near plane was trusted */
    block_floats span_force[3], span_standoff; /* of the span after it */
} stored_touch;

/* A bond, a tie or a contact between strands: each end lies `along` the segment after a slot. */
typedef struct shown_pair {
    int32_t slot[2];
    float along[2];
    float load;
} shown_pair;

static inline shown_pair *add_shown_pairs(mane_call *call, mane_value *state, const char *name,
                                          size_t count) {
    return mane_add(call, state, MANE_WHOLE, name, MANE_I32, sizeof(shown_pair) / sizeof(int32_t),
                    count);
}

/* What the outputs show, on the hair's points and in scene units. */
typedef struct hair_result {
    vec3 *P, *velocity;
    float *strain;
    int32_t *released; /* for each strand */
} hair_result;

#endif
