/* The studio's lights and their shadows. */
#ifndef MANE_PREVIEW_LIGHTING_H
#define MANE_PREVIEW_LIGHTING_H

#include "ambient.h"
#include "camera.h"
#include "shadow.h"

enum { LIGHT_COUNT = 4 };

typedef struct light {
    vec3 direction; /* towards it */
    quad color;
    hair_shadow hair;
    mesh_shadow meshes;
} light;

typedef struct lighting {
    light lamps[LIGHT_COUNT];
    ambient_grid ambient;
    vec3 eye, up;
} lighting;

/* Sets the lights about the camera and casts their shadows. */
bool light_stage(mane_call *call, const stage *set, const camera *view, lighting *out);

#endif
