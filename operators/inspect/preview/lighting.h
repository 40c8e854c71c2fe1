/* The studio's lights, and how hair and surfaces look under them. */
#ifndef MANE_PREVIEW_LIGHTING_H
#define MANE_PREVIEW_LIGHTING_H

#include "ambient.h"
#include "camera.h"
#include "shadow.h"

enum { LIGHT_COUNT = 4 };

/* Each quad holds one number for each light. */
typedef struct lighting {
    quad x, y, z; /* towards the light */
    quad red, green, blue;
    hair_shadow hair_shadows[LIGHT_COUNT];
    mesh_shadow mesh_shadows[LIGHT_COUNT];
    ambient_grid ambient;
    vec3 eye, up;
} lighting;

/* Sets the lights about the camera and casts their shadows. */
bool light_stage(mane_call *call, const stage *set, const camera *view, lighting *out);

typedef struct fiber {
    vec3 position, tangent; /* the tangent points to the tip */
    quad color;
    float roughness, shine;
    float tilt;  /* moves the highlights along this strand */
    float glint; /* the strength of its secondary highlight, about 1 */
} fiber;

quad shade_fiber(const lighting *lights, const fiber *hair);

/* `normal` is on the camera's side. */
quad shade_surface(const lighting *lights, vec3 position, vec3 normal, quad color);

#endif
