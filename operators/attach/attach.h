/* The binding holds the mesh's surface and channels (common/surface.h), the tables "anchors" and
 * "holds", and the curve attribute "root_uv". It refers to the hair at rest as "hair". When some
 * strands are reversed it also has the table "order", of points, and the point attributes in that
 * order. */
#ifndef MANE_ATTACH_H
#define MANE_ATTACH_H

#include "common/surface.h"

/* How a strand sits on its anchor at rest. */
typedef struct hold {
    vec3 offset; /* of the root */
    quat frame;
} hold;

bool bind_attach(mane_call *call);

#endif
