/* The nodes, meshes and materials that show a rig's faces. */
#ifndef MANE_FORMATS_GLB_MESHES_H
#define MANE_FORMATS_GLB_MESHES_H

#include "glb/container.h"
#include "glb/skinning.h"

/* Appends the nodes that are to be shown to the array `listed_in` of `holder`. */
bool add_meshes(glb *file, const rig_view *rig, const char *name, cJSON *holder,
                const char *listed_in);

#endif
