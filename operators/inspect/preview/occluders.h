/* Hair as a shadow caster: point samples ("specks"), each with an area, spaced evenly along the
 * strands. */
#ifndef MANE_PREVIEW_OCCLUDERS_H
#define MANE_PREVIEW_OCCLUDERS_H

#include "stage.h"

/* In scratch memory. */
typedef struct occluders {
    quad *items; /* the position and the area */
    size_t count, capacity;
} occluders;

typedef struct occluder_search {
    box bounds;
    float spacing;
    vec3 direction; /* along which areas are projected; if zero, they are seen from the side */
} occluder_search;

/* Strands far thinner than the spacing are pruned stochastically and the rest widened, by id so
 * that the choice is the same in every frame. */
typedef bool find_occluders_fn(mane_call *call, const stage *set, const occluder_search *search,
                               occluders *out);
DECLARE_KERNEL(find_occluders_fn, find_occluders);

#endif
