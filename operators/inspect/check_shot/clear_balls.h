/* Spares most points of dense hair a search of the mesh. All of the ball round a point that is
 * outside, up to the nearest face, is outside too, provided that the mesh has one outside: it is a
 * single closed surface that does not cross itself. The check shares no shortcut with collision,
 * whose faults it is to find. */
#ifndef MANE_CHECK_SHOT_CLEAR_BALLS_H
#define MANE_CHECK_SHOT_CLEAR_BALLS_H

#include "simd/lanes.h"
#include "values/geometry.h"

enum { BALL_GROUPS = 24 };

/* The latest few. Zeroed, it has none. */
typedef struct clear_balls {
    struct {
        vvec3 centre;
        vfloat squared_radius;
    } groups[BALL_GROUPS];
    size_t count;
} clear_balls;

/* Whether the faces form one piece without a rim or a seam. False after a failure too. */
bool is_one_closed_surface(mane_call *call, const mane_value *mesh);

void add_clear_ball(clear_balls *known, vec3 centre, float gap);

bool is_in_clear_ball(const clear_balls *known, vec3 point);

#endif
