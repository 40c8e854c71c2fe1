#include "mapper.h"

#include "simd/finite.h"
#include "surface/anchor_lanes.h"

/* The largest factor by which an offset is scaled back to its rest length. Where the guide folds
 * back on itself the blended offset nears zero; the cap lets it shrink through the fold instead of
 * flipping round it. */
#define MOST_RESTORED 4.0f

static inline bool any_bound(const float *weights, size_t count) {
    size_t i = 0;
    while (i < count && weights[i] == 0) {
        i++;
    }
    return i < count;
}

typedef struct followed {
    vvec3 anchor, offset;
    vfloat restore; /* (rest length / current length)² of the offset */
} followed;

LANE_INLINE followed follow_guide(vaffine skin, vvec3 offset) {
    vvec3 turned = vaffine_turn(&skin, offset);
    return (followed){skin.origin, turned,
                      vvec3_dot(offset, offset) / (vvec3_dot(turned, turned) + TINY_SQUARED)};
}

LANE_INLINE vvec3 place_of(const followed *vertex) {
    vfloat restore = vfloat_min(vfloat_sqrt(vertex->restore), vfloat_all(MOST_RESTORED));
    return vvec3_add_scaled(vertex->anchor, vertex->offset, restore);
}

/* Exact for the weights 0 and 1. */
LANE_INLINE vvec3 weigh(vvec3 bound, vvec3 unbound, vfloat weight) {
    vvec3 between = vvec3_select(weight < 1, vvec3_lerp(bound, unbound, 1 - weight), bound);
    return vvec3_select(weight > 0, between, unbound);
}

void KERNEL(map_points)(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const mapping job = *(const mapping *)user;
    vfloat sum = {0};
    for (size_t first = begin; first < end; first += POSED_BLOCK) {
        size_t count = end - first < POSED_BLOCK ? end - first : POSED_BLOCK;
        if (!any_bound(job.weights + first, count)) {
            memcpy(job.out + first, job.unbound + first, count * sizeof *job.out);
            continue;
        }
        posed_block block;
        pose_block(&job.pose, job.anchors + first, count, &block);
        followed vertices[POSED_BLOCK / LANES];
        for (size_t i = first; i < first + count; i += LANES) {
            vertices[(i - first) / LANES] =
                follow_guide(load_posed(&block, i - first), load_vec3s(job.at_rest + i, end - i));
        }
        for (size_t i = first; i < first + count; i += LANES) {
            vvec3 point = place_of(&vertices[(i - first) / LANES]);
            vfloat weight = vfloat_load(job.weights + i);
            if (vint_any(~(weight == 1))) {
                point = weigh(point, load_vec3s(job.unbound + i, end - i), weight);
            }
            store_vec3s(job.out + i, end - i, point);
            sum += point.x + point.y + point.z;
        }
    }
    watch_lanes(job.overflowed, sum);
}

void KERNEL(map_normals)(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const mapping job = *(const mapping *)user;
    for (size_t first = begin; first < end; first += POSED_BLOCK) {
        size_t count = end - first < POSED_BLOCK ? end - first : POSED_BLOCK;
        anchor anchors[POSED_BLOCK];
        float weights[POSED_BLOCK] = {0};
        for (size_t i = 0; i < count; i++) {
            size_t point = job.points ? (size_t)job.points[first + i] : first + i;
            anchors[i] = job.anchors[point];
            weights[i] = job.weights[point];
        }
        if (!any_bound(weights, count)) {
            memcpy(job.out + first, job.unbound + first, count * sizeof *job.out);
            continue;
        }
        posed_block block;
        pose_block(&job.pose, anchors, count, &block);
        for (size_t i = first; i < first + count; i += LANES) {
            vaffine skin = load_posed(&block, i - first);
            vfloat weight = vfloat_load(weights + (i - first));
            vvec3 own = load_vec3s(job.unbound + i, end - i);
            vvec3 turned =
                vvec3_normalize_or(vaffine_turn(&skin, load_vec3s(job.at_rest + i, end - i)), own);
            vvec3 normal = vvec3_normalize_or(vvec3_lerp(own, turned, weight), turned);
            store_vec3s(job.out + i, end - i, vvec3_select(weight > 0, normal, own));
        }
    }
}
