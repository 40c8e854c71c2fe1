/* Finds the places on one skin that correspond to those on another. */
#ifndef MANE_REPLANT_MATCH_H
#define MANE_REPLANT_MATCH_H

#include "replant.h"

typedef struct landmarks {
    const vec3 *from, *to;
    size_t count;
} landmarks;

/* A smooth map of space: the best similarity, and near each landmark what that leaves undone. */
typedef struct warp {
    vec3 from, to; /* the centres */
    quat turn;
    float scale;
    landmarks marks;
} warp;

/* In scratch memory. */
typedef struct match {
    const skin *from, *to;
    warp rough;
    bool by_uv;
    bvh uv_tree; /* of `to` */
} match;

bool match_skins(mane_call *call, const skin *from, const skin *to, landmarks marks, bool by_uv,
                 match *out);

vec3 warp_point(const warp *by, vec3 point);

/* The anchors on `to` for the places on `from` that are nearest to some points, in scratch memory.
 */
const anchor *match_points(mane_call *call, const match *pair, const vec3 *points, size_t count);

#endif
