/* Reads touches, and moves one lane of them to and from the scalar code that searches meshes. */
#ifndef MOOV_ROD_TOUCHES_H
#define MOOV_ROD_TOUCHES_H

#include "../mesh/probe.h"
#include "rod.h"

static inline prober prober_for(const rod *rods, size_t obstacle_index) {
    const simulation *sim = rods->sim;
    return (prober){.mesh = &sim->obstacles[obstacle_index].mesh,
                    .settings = &sim->settings.meshes,
                    .substep_share = 1 / (float)sim->settings.solver.substeps};
}

static inline rod_touch *touches_with(const rod *rods, size_t obstacle_index) {
    return &rods->touches[obstacle_index * rods->count];
}

LANE_INLINE vfloat depth_after(const rod_touch *touch, vvec3 relative_move) {
    return touch->standoff - touch->distance -
           vvec3_dot(touch->normal, vvec3_add(touch->drift, relative_move));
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

static inline probe probe_in_lane(const rod_touch *touch, size_t lane) {
    return (probe){.normal = vvec3_lane(&touch->normal, lane),
                   .distance = touch->distance[lane],
                   .side = touch->side[lane],
                   .surface_move = vvec3_lane(&touch->surface_move, lane),
                   .drift = vvec3_lane(&touch->drift, lane),
                   .room = touch->room[lane],
                   .trusted = touch->trusted[lane],
                   .shrink = touch->shrink[lane],
                   .shelter = touch->shelter[lane],
                   .radius = touch->radius[lane],
                   .standoff = touch->standoff[lane],
                   .near = touch->near[lane] != 0};
}

static inline void set_probe_in_lane(rod_touch *touch, size_t lane, const probe *point) {
    vvec3_set_lane(&touch->normal, lane, point->normal);
    vvec3_set_lane(&touch->surface_move, lane, point->surface_move);
    vvec3_set_lane(&touch->drift, lane, point->drift);
    touch->distance[lane] = point->distance;
    touch->side[lane] = point->side;
    touch->room[lane] = point->room;
    touch->shrink[lane] = point->shrink;
    touch->shelter[lane] = point->shelter;
    touch->trusted[lane] = point->trusted;
    touch->standoff[lane] = point->standoff;
    touch->near[lane] = -(int32_t)point->near;
}

#endif
