/* Hair as the light meets it: specks of shadow-casting area, spaced evenly along the strands. */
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

/* The specks within `bounds`, `spacing` apart. Their area is that seen along the unit vector
 * `direction`, or from the side if that is zero. Strands far thinner than the spacing are stood
 * for by a few wider ones, chosen by id so that they are the same in every frame. */
bool find_occluders(mane_call *call, const stage *set, box bounds, float spacing, vec3 direction,
                    occluders *out);

#endif
