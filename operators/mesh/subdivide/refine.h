/* One level of Catmull-Clark subdivision, as new topology and stencils (each new point's weights on
 * the old points). It reads no positions. */
#ifndef MANE_SUBDIVIDE_REFINE_H
#define MANE_SUBDIVIDE_REFINE_H

#include "values/attributes.h"

typedef struct topology {
    size_t point_count, face_count, corner_count;
    const int32_t *offsets, *vertices;
} topology;

typedef enum smoothing {
    SMOOTH_NOTHING,
    SMOOTH_INTERIOR, /* borders stay as they are, as the seams of UVs must */
    SMOOTH_ALL
} smoothing;

/* In scratch memory. The old points keep their indices; one for each edge and face follows. */
typedef struct refinement {
    topology fine;
    stencils points;
    const int32_t *parent_faces;
} refinement;

/* Faces of fewer than three corners are dropped. */
bool refine(mane_call *call, const topology *coarse, smoothing smooth, refinement *out);

#endif
