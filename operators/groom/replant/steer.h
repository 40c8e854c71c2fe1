/* Lays a strand along a wanted path, so that neither its points nor its spans are in a mesh. */
#ifndef MANE_REPLANT_STEER_H
#define MANE_REPLANT_STEER_H

#include "spatial/obstacle.h"

typedef struct steering {
    const obstacle *skin;
    float distance; /* to keep from it */
    bvh_hit hint;
    float along;  /* the strand's length so far; 0 at a root, which lies on the skin */
    vec3 heading; /* of the last segment */
    bool buried; /* it found no way out, as from a root within another part, and searches no more */
} steering;

/* The end of a segment from a clear point: `from` + `wanted`, turned as little as keeps it clear.
 */
vec3 steer_clear(steering *strand, vec3 from, vec3 wanted);

#endif
