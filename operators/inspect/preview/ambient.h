/* Ambient occlusion: the fraction of the ambient light that reaches a point. */
#ifndef MANE_PREVIEW_AMBIENT_H
#define MANE_PREVIEW_AMBIENT_H

#include "stage.h"

typedef struct ambient_grid {
    vec3 origin;
    float cell;
    int size[3]; /* 0: nothing is in the way */
    float *light;
} ambient_grid;

/* What lies within `reach` blocks light. `cell` grows if the grid would be too large. */
bool find_ambient(mane_call *call, const stage *set, box reach, float cell, ambient_grid *out);

#endif
