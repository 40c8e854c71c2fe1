/* What an operator keeps its input `hair` out of: the hair's skin if the parameter
 * `collide_with_base_mesh` says so, and the input `collision_meshes`. */
#ifndef MANE_COLLIDE_HAIR_OBSTACLES_H
#define MANE_COLLIDE_HAIR_OBSTACLES_H

#include "spatial/obstacle.h"

typedef struct hair_obstacles {
    const obstacle *all;
    size_t count, skin_count; /* the skin, if any, is the first */
} hair_obstacles;

bool bind_hair_obstacles(mane_call *call, mane_value *binding);

/* In scratch memory. */
bool pose_hair_obstacles(mane_call *call, hair_obstacles *out);

#endif
