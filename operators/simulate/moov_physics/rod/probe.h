/* What a hair point knows of one collider, and how it learns more.
 *
 * A search of the mesh costs as much as several substeps, so its answer is used for as long as it
 * holds. Off the surface that is a ball known to be empty. Where the mesh curves away, as a head
 * does, the ball is much wider but empty only in front of a plane. On the surface it is a plane
 * that is trusted within a small ball. All ride along with the surface. A point that leaves its
 * ball walks its substep in strides, searching after each, so that it passes through nothing.
 *
 * Few lanes of one point need a search at a time. So those of a rod's many points are collected in
 * a batch, and each goes back to its touch when it is done. */
#ifndef MOOV_ROD_PROBE_H
#define MOOV_ROD_PROBE_H

#include "rod.h"

#include <stddef.h>

#define start_probes KERNEL(start_probes)
#define move_probes KERNEL(move_probes)
#define walk_probes KERNEL(walk_probes)
#define held_distance KERNEL(held_distance)

/* In reaches: a sheltered point follows the surface only when it is this near. */
#define SHELTERED_GAP 0.3f

#define PROBE_FIELDS (offsetof(rod_touch, offset) / sizeof(vfloat))

typedef struct prober {
    const collider *mesh;
    const mesh_settings *settings;
    float substep_share; /* of a frame */
} prober;

/* It starts with a `count` of 0, and nothing else set. */
typedef struct probe_batch {
    rod_touch probes; /* of which only the probes and their walls are set */
    vvec3 place, move;
    size_t count;
    rod_touch *homes[LANES];
    size_t home_lanes[LANES];
} probe_batch;

/* Each of these three empties the batch.
 *
 * The first starts with a search, from `radius`, and from `distance`, `standoff`, `floor` and
 * `side` as the last frame left them. A distance of -INFINITY says that nothing is known. */
void start_probes(const prober *with, float time, probe_batch *batch);

/* Puts points at their `place` without a walk, and brings that out of the surface. */
void move_probes(const prober *with, float time, probe_batch *batch);

/* Makes each `move`, and adds how far the surface pushed the point to its touch's `offset`. If
 * `moving`, that takes the substep which starts at `time`; else the mesh stands still. */
void walk_probes(const prober *with, float time, bool moving, probe_batch *batch);

/* The signed distance of points that the input moves, given the same a frame earlier. */
vfloat held_distance(const prober *with, vvec3 place, vfloat earlier, vfloat travel);

LANE_INLINE void copy_probe(rod_touch *to, size_t to_lane, const rod_touch *from, size_t lane) {
#pragma GCC unroll 32
    for (size_t field = 0; field < PROBE_FIELDS; field++) {
        memcpy((float *)to + field * LANES + to_lane, (const float *)from + field * LANES + lane,
               sizeof(float));
    }
    if (from->in_crease[lane]) {
        vvec3_set_lane(&to->wall_normal, to_lane, vvec3_lane(&from->wall_normal, lane));
        to->wall_distance[to_lane] = from->wall_distance[lane];
    }
}

/* Takes as many of the touch's `lanes` as fit, and returns the others. */
LANE_INLINE uint32_t add_probes(probe_batch *batch, rod_touch *touch, const vvec3 *place,
                                const vvec3 *move, uint32_t lanes) {
    size_t count = batch->count;
    if (count == 0) {
        /* Idle lanes compute too. */
        memset(&batch->probes, 0, PROBE_FIELDS * sizeof(vfloat));
        batch->place = batch->move = batch->probes.wall_normal = (vvec3){0};
        batch->probes.wall_distance = (vfloat){0};
    }
    for (; lanes && count < LANES; lanes &= lanes - 1, count++) {
        size_t lane = (size_t)__builtin_ctz(lanes);
        copy_probe(&batch->probes, count, touch, lane);
        vvec3_set_lane(&batch->place, count, vvec3_lane(place, lane));
        if (move) {
            vvec3_set_lane(&batch->move, count, vvec3_lane(move, lane));
        }
        batch->homes[count] = touch;
        batch->home_lanes[count] = lane;
    }
    batch->count = count;
    return lanes;
}

LANE_INLINE vfloat floor_for(vfloat radius) {
    return vfloat_min(radius, vfloat_all(LEAST_HEIGHT));
}

/* It is inside a solid, and nothing holds it back from going deeper. */
LANE_INLINE vint is_loose(const rod_touch *touch) {
    return touch->floor == -INFINITY;
}

#endif
