/* Moves strands out of meshes without simulating, and keeps each segment's length. */
#ifndef MANE_COLLIDE_CLEAR_STRANDS_H
#define MANE_COLLIDE_CLEAR_STRANDS_H

#include "collide/hair_obstacles.h"
#include "strands/strands.h"

/* In the order of the choices of `resolve_collisions.mode`. */
typedef enum clearing_mode { CLEAR_STIFF, CLEAR_BEND, CLEAR_SOFT } clearing_mode;

typedef struct clearing {
    strand_pass pass; /* of curves with root frames */
    hair_obstacles obstacles;
    clearing_mode mode;
    float distance;
} clearing;

#define DISTANCE_PARAM                                                                             \
    {                                                                                              \
        .name = "distance", .kind = MANE_FLOAT, .default_json = "0.1",                             \
        .help = "The clearance between points and surfaces. From a strand's own skin it is at "    \
                "most a quarter of the arc length from the root.",                                 \
        .min = 0, .max = 1000000000.0, .unit = "cm", .cm_power = 1,                                \
        .stages = MANE_STAGE_STEP | MANE_STAGE_EVALUATE                                            \
    }

/* Replaces the points of `hair`, whose other attributes are those of the job's curves. */
bool clear_strands(mane_call *call, mane_value *hair, clearing job);

#endif
