/* Contact of rods with meshes.
 *
 * Each point has a proxy for each collider, as in haptic rendering. The proxy follows the point,
 * but never passes the surface, however thin or fast that is (proxies.c, spans.c). The rod meets
 * the surface only as springs on the planes that the proxies lie on, inside its own solve
 * (contact.c). So a point may sink a little, and loses neither its side nor its strand's length,
 * and no push after the solve dents the rod or adds energy. A point that cannot follow its proxy
 * lets go (escape.c). */
#ifndef MOOV_ROD_TOUCHES_H
#define MOOV_ROD_TOUCHES_H

#include "../mesh/span_contact.h"
#include "probe.h"

#define load_touches KERNEL(load_touches)
#define store_touches KERNEL(store_touches)
#define follow_surfaces KERNEL(follow_surfaces)
#define follow_moves KERNEL(follow_moves)
#define follow_move KERNEL(follow_move)
#define check_spans KERNEL(check_spans)
#define choose_springs KERNEL(choose_springs)
#define measure_forces KERNEL(measure_forces)
#define press_points KERNEL(press_points)
#define keep_pressing KERNEL(keep_pressing)
#define sunken_strands KERNEL(sunken_strands)
#define escape KERNEL(escape)
#define note_jams KERNEL(note_jams)
#define restrain_jams KERNEL(restrain_jams)
#define find_shown_points KERNEL(find_shown_points)
#define finish_contacts KERNEL(finish_contacts)

/* touches.c */
void load_touches(rod *rods);
void store_touches(const rod *rods);

/* proxies.c. The first takes the proxies through the substep, towards the points' `move`, or if
 * `foreseen` their `solved`. The others then take them on to the points' `move`, with the colliders
 * at the substep's end. */
void follow_surfaces(rod *rods, bool foreseen);
void follow_moves(rod *rods, vint lanes);
void follow_move(rod *rods, size_t obstacle_index, size_t point, vvec3 aim, vint lanes);

/* spans.c: keeps the spans between proxies from passing an edge. */
void check_spans(rod *rods, size_t obstacle_index, bool moving, vint lanes);

/* contact.c. Before and after a solve, whose moves are expected to be the points' `solved`. */
void choose_springs(rod *rods, vint lanes);

/* Returns the strands that gained energy while a spring pulled: two springs can act as a lever. */
vint measure_forces(rod *rods, vint lanes);

/* Solves each point's contacts as if it were alone. Returns the strands for which that is not
 * enough, since a crease is pressed. */
vint press_points(rod *rods);

/* Those pushes become the contacts' forces, and the proxies follow, in the lanes that need no other
 * solve. */
void keep_pressing(rod *rods, vint lanes);

/* escape.c. The strands with a point or span further below its standoff than a solve leaves it. */
vint sunken_strands(const rod *rods);
void escape(rod *rods);

/* jams.c. The first reads the forces of contact, and the second follows a solve. */
void note_jams(rod *rods);
void restrain_jams(rod *rods);

/* response.c: gives the points their velocities after contact, and ends the substep. */
void finish_contacts(rod *rods);

/* shown.c: sets each `move` to the way from the point to where it is shown. */
void find_shown_points(rod *rods);

static inline prober prober_for(const rod *rods, size_t obstacle_index) {
    const simulation *sim = rods->sim;
    return (prober){.mesh = &rods->obstacles[obstacle_index]->mesh,
                    .settings = &sim->settings.meshes,
                    .substep_share = 1 / (float)sim->settings.solver.substeps};
}

/* As a share of the frame: when the substep ends, or with `moving` when it begins. */
static inline float time_of(const rod *rods, bool moving) {
    return (float)(rods->substep + !moving) / (float)rods->sim->settings.solver.substeps;
}

static inline rod_touch *touches_with(const rod *rods, size_t obstacle_index) {
    return &rods->touches[obstacle_index * rods->count];
}

static inline rod_span *spans_with(const rod *rods, size_t obstacle_index) {
    return &rods->spans[obstacle_index * rods->count];
}

/* Above the plane of its proxy. */
LANE_INLINE vfloat height_after(const rod_touch *touch, vvec3 move) {
    return touch->distance +
           vvec3_dot(touch->normal, vvec3_add(touch->drift, vvec3_sub(move, touch->offset)));
}

LANE_INLINE vfloat depth_after(const rod_touch *touch, vvec3 move) {
    return touch->standoff - height_after(touch, move);
}

LANE_INLINE vfloat wall_height_after(const rod_touch *touch, vvec3 move) {
    return touch->wall_distance +
           vvec3_dot(touch->wall_normal, vvec3_add(touch->drift, vvec3_sub(move, touch->offset)));
}

LANE_INLINE vfloat span_height(const rod_span *span, vvec3 move, vvec3 next_move) {
    return vvec3_dot(span->normal, vvec3_lerp(move, next_move, span->along)) - span->level;
}

/* How far below its standoff a solve may leave a point. */
LANE_INLINE vfloat slack_of(const rod *rods, size_t point) {
    return 0.005f + vfloat_min(0.1f * rods->points[point - (point > 0)].length, vfloat_all(0.03f));
}

LANE_INLINE vvec3 across(vvec3 normal, vvec3 v) {
    return vvec3_sub_scaled(v, normal, vvec3_dot(normal, v));
}

/* How far a point that is not `near` may go in any direction. */
LANE_INLINE vfloat room_left(const rod_touch *touch) {
    return vfloat_min(touch->room + touch->shelter - vvec3_length(touch->drift),
                      touch->room + vvec3_dot(touch->normal, touch->drift));
}

/* In solver space, at the start of the substep. */
static inline vec3 place_in_lane(const rod *rods, size_t point, size_t lane) {
    return vec3_add(vvec3_lane(&rods->base, lane),
                    vvec3_lane(&rods->points[point].motion.position, lane));
}

LANE_INLINE vvec3 place_of(const rod *rods, size_t point) {
    return vvec3_add(rods->base, rods->points[point].motion.position);
}

LANE_INLINE vvec3 proxy_of(const rod *rods, const rod_touch *touch, size_t point) {
    return vvec3_add(place_of(rods, point), touch->offset);
}

#endif
