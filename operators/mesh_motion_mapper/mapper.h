/* The binding holds the guide's surface (common/surface.h), the table "tethers" and the point
 * attribute "bound". It refers to the driven mesh at rest as "driven". */
#ifndef MANE_MAPPER_H
#define MANE_MAPPER_H

#include "common/surface.h"

/* Ties one driven vertex to the guide. The triangle is -1 for a vertex out of reach. */
typedef struct tether {
    vec3 offset;
    anchor at;
} tether;

enum { SPACE_GUIDE, SPACE_SCENE };

bool bind_mapper(mane_call *call);

#endif
