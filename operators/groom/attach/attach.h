/* The binding holds the mesh's surface and channels (surface/surface.h) and the table "anchors".
 * For each curve it has "root_frame" and "root_uv" from the skin, "gap" from the anchor to the
 * root, and "own_frame", the input's root frame, all at rest. When some strands are reversed it
 * also has the table "order", of points. */
#ifndef MANE_ATTACH_H
#define MANE_ATTACH_H

#include "surface/surface.h"
#include "values/derived.h"

bool bind_attach(mane_call *call);

/* Puts an attribute in root-first order. */
derive_fn reorder_points;

#endif
