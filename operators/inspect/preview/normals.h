/* Shading normals: smooth across gentle edges, sharp across creases. */
#ifndef MANE_PREVIEW_NORMALS_H
#define MANE_PREVIEW_NORMALS_H

#include "stage.h"

/* Fills in the layer's `normals` from its mesh and triangles. */
bool find_normals(mane_call *call, mesh_layer *layer);

#endif
