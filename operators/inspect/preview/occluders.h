/* Hair as a shadow caster: point samples ("specks"), each with an area, spaced evenly along the
 * strands. */
#ifndef MANE_PREVIEW_OCCLUDERS_H
#define MANE_PREVIEW_OCCLUDERS_H

#include "stage.h"

typedef struct occluder {
    vec3 position;
    float area;
} occluder;

/* In scratch memory. */
typedef struct occluders {
    occluder *items;
    size_t count, capacity;
} occluders;

/* The specks within `bounds`, `spacing` apart. Their area is projected along the unit vector
 * `direction`, or seen from the side if that is zero. Strands far thinner than the spacing are
 * pruned stochastically and the rest widened, by id so that the choice is the same in every
 * frame. */
bool find_occluders(mane_call *call, const stage *set, box bounds, float spacing, vec3 direction,
                    occluders *out);

#endif
