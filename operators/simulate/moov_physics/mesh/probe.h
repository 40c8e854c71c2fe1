/* What a hair point knows of one collider, and how it learns more.
 *
 * A search of the mesh costs as much as several substeps, so its answer is used for as long as it
 * holds. Off the surface that is a ball known to be empty. Where the mesh curves away, as a head
 * does, the ball is much wider but empty only in front of a plane. On the surface it is a plane
 * that is trusted within a small ball. All ride along with the surface. A point that leaves its
 * ball walks its substep in strides, searching after each, so that it passes through nothing. */
#ifndef MOOV_PROBE_H
#define MOOV_PROBE_H

#include "../settings.h"
#include "wall.h"

/* In reaches: a sheltered point follows the surface only when it is this near. */
#define SHELTERED_GAP 0.3f

/* In cm: the nearest that a proxy comes to a surface, so that rounding never decides its side. */
#define LEAST_HEIGHT 0.004f

typedef struct probe {
    vec3 normal;    /* out of the surface; zero when none is in sight */
    float distance; /* at the last search; negative inside */
    float side; /* of a sheet, where the point belongs: its part's number from 1, negated behind; or
                   0 */
    vec3 surface_move;  /* in a substep */
    vec3 drift;         /* the point's travel since the search, as the surface sees it */
    float room, shrink; /* the ball's radius, and what it loses in a substep */
    float shelter;      /* how much wider the ball is, down to a plane `room` behind its centre */
    float trusted;      /* the room that a near plane was given */
    float radius;       /* the distance to keep */
    float standoff;     /* the distance kept for now, while the point eases out */
    float floor;        /* the least standoff; -INFINITY while the point is loose inside a solid */
    wall wall;          /* at the last search */
    bool near, in_crease;
} probe;

typedef struct prober {
    const collider *mesh;
    const mesh_settings *settings;
    float substep_share; /* of a frame */
    bvh_hit hint;
} prober;

/* Starts with a search, from `radius`, and from `distance`, `standoff`, `floor` and `side` as the
 * last frame left them. A distance of -INFINITY says that nothing is known. */
void start_probe(prober *with, vec3 place, float time, probe *point);

/* Puts a point somewhere else without a walk. Returns the place, brought out of the surface. */
vec3 move_probe(prober *with, vec3 place, float time, probe *point);

/* The signed distance of a point that the input moves, given the same a frame earlier. */
float held_distance(prober *with, vec3 place, float earlier, float travel);

typedef struct probe_walk {
    vec3 place, move;
    float time;
    bool moving; /* it takes the substep that starts at `time`; else the mesh stands still */
} probe_walk;

/* Returns how far the surface pushed the point. */
vec3 walk_probe(prober *with, probe_walk walk, probe *point);

#endif
