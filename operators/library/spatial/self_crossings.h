/* The triangles of a mesh that pass through each other. */
#ifndef MANE_SPATIAL_SELF_CROSSINGS_H
#define MANE_SPATIAL_SELF_CROSSINGS_H

#include "spatial/obstacle.h"

typedef struct self_crossings {
    size_t pairs;
    vec3 place; /* a corner of the first triangle that crosses one */
} self_crossings;

bool find_self_crossings(mane_call *call, const obstacle *mesh, self_crossings *out);

bool crosses_obstacle(const obstacle *mesh, const vec3 corners[3]);

/* Whether the straight line between two points passes through a face. */
bool pierces_obstacle(const obstacle *mesh, vec3 from, vec3 to);

#endif
