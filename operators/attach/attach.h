/* The binding holds the mesh's surface and channels (common/surface.h), the tables "anchors" and
 * "holds", and the curve attributes "root_uv" and "own_frame", which is the input's root frame at
 * rest. When some strands are reversed it also has the table "order", of points. */
#ifndef MANE_ATTACH_H
#define MANE_ATTACH_H

#include "common/derived.h"
#include "common/surface.h"

/* How a strand sits on its anchor at rest. */
typedef struct hold {
    vec3 offset; /* of the root */
    quat frame;
} hold;

bool bind_attach(mane_call *call);

/* Puts an attribute in root-first order. */
derive_fn reorder_points;

#endif
